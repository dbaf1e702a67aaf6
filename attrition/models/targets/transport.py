"""What the HTTP targets share: sending one request, with nothing in it that was not named for its address."""

import asyncio
import re
import ssl
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from yarl import URL

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.core.records import Json
from attrition.models.endpoints import PLACEHOLDER
from attrition.models.failures import Misconfigured, Temporary, TooLarge, Unreachable
from attrition.models.providers.errors import failure_for

# The caller times each whole try; only connecting has a limit of its own.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)
_CHUNK = 2**16
_MOST_COOKIE_JARS = 20_000
_LAST_EVENT = re.compile(rb"\ndata: ?\[DONE\]\r?\n\r?\n\Z")


@dataclass(frozen=True)
class Received:
    text: str
    headers: Mapping[str, str]


class Transport:
    """It follows no redirect, so a key goes only to the address that it was named for."""

    def __init__(self, url: str, *, use_proxy: bool = True) -> None:
        secrets.public_url(url)  # This notes the secrets that variables have put into it.
        self._credentials = secrets.basic_credentials(url)
        self._proxy = _proxy_for(url) if use_proxy else None
        self._session: aiohttp.ClientSession | None = None
        self._jars: OrderedDict[Hashable, aiohttp.CookieJar] = OrderedDict()

    async def post(self, url: str, headers: Mapping[str, str], body: bytes, thread: Hashable) -> Received:
        """A successful response, whole. The cookies that it sets go back with the same `thread` only."""
        try:
            async with self._request("POST", url, headers, body, thread) as response:
                self._keep_cookies(response, thread)
                received = Received(await _text_of(response), response.headers)
        except (aiohttp.ClientError, ValueError) as error:
            raise _network_failure(error) from None
        if not 200 <= response.status < 300:
            raise failure_for(response.status, received.text, received.headers)
        return received

    async def is_there(self, url: str, headers: Mapping[str, str], timeout: float) -> bool:
        """Whether a GET meets with anything but silence."""
        try:
            async with asyncio.timeout(timeout), self._request("GET", url, headers, None, None):
                return True
        except aiohttp.ClientError:
            return True
        except TimeoutError:
            return False

    def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None, thread: Hashable
    ) -> "aiohttp.client._RequestContextManager":
        if self._session is None:
            # httpx2's context trusts the system's certificates and SSL_CERT_FILE, as providers' own clients do.
            # Loading them is slow, and plain HTTP needs none.
            plain = all(urlsplit(address).scheme == "http" for address in (url, self._proxy or url))
            connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=5, ssl=plain or httpx2.create_ssl_context())
            self._session = aiohttp.ClientSession(
                connector=connector, cookie_jar=aiohttp.DummyCookieJar(), timeout=_TIMEOUT
            )
        sent = {"content-type": "application/json", "user-agent": "attrition", **headers}
        if self._credentials:
            parts = urlsplit(url)
            url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
            sent["authorization"] = f"Basic {self._credentials}"
        if jar := self._jars.get(thread):
            self._jars.move_to_end(thread)
            cookies = [f"{name}={cookie.coded_value}" for name, cookie in jar.filter_cookies(URL(url)).items()]
            if cookies:
                sent["cookie"] = "; ".join(filter(None, (sent.get("cookie"), *cookies)))
        return self._session.request(method, url, headers=sent, data=body, proxy=self._proxy, allow_redirects=False)

    def _keep_cookies(self, response: aiohttp.ClientResponse, thread: Hashable) -> None:
        if lines := response.headers.getall("set-cookie", None):
            if thread not in self._jars:
                self._jars[thread] = aiohttp.CookieJar(unsafe=True)  # "Unsafe" lets an IP address set cookies.
                if len(self._jars) > _MOST_COOKIE_JARS:
                    self._jars.popitem(last=False)
            self._jars[thread].update_cookies_from_headers(lines, response.url)

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


async def _text_of(response: aiohttp.ClientResponse) -> str:
    """The size is counted after decompression, as the body arrives."""
    if (response.content_length or 0) > TooLarge.LIMIT:
        raise TooLarge
    body = bytearray()
    async for chunk in response.content.iter_chunked(_CHUNK):
        body += chunk
        if len(body) > TooLarge.LIMIT:
            raise TooLarge
        if _LAST_EVENT.search(body[-20:]):  # Some servers leave the stream open after it.
            break
    try:
        return body.decode(response.charset or "utf-8", errors="replace").removeprefix("\ufeff")
    except LookupError:
        return body.decode("utf-8-sig", errors="replace")


def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    kind = parts.scheme if parts.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(parts.netloc.rpartition("@")[2]) or proxy_bypass(parts.hostname or ""):
        return None
    proxy = proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}"
    secrets.basic_credentials(proxy)
    if (scheme := urlsplit(proxy).scheme) not in ("http", "https"):
        raise InputError(
            f"{kind.upper()}_PROXY names a {scheme.upper()} proxy, and only HTTP proxies can be used. "
            f"Name one of those, or add {parts.hostname} to NO_PROXY"
        )
    return proxy


def _network_failure(error: Exception) -> Exception:
    if isinstance(error, aiohttp.ClientHttpProxyError):  # Its own text holds the proxy's URL, password and all.
        if error.status == 407:
            return failure_for(error.status, error.message)
        return Unreachable(f"the proxy would not connect (HTTP {error.status}: {secrets.redact(error.message)})")
    said = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
    detail = " ".join(secrets.redact(said).split())[:300] or type(error).__name__
    if isinstance(error, aiohttp.InvalidURL | aiohttp.NonHttpUrlClientError):
        return Misconfigured("the URL, or that of the proxy, cannot be read")
    if isinstance(error, ssl.SSLCertVerificationError | ValueError):
        return Misconfigured(f"the URL or a header cannot be used ({detail})")
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return Unreachable(f"could not connect to the proxy ({detail})")
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        return Unreachable(f"could not connect ({detail})")
    return Temporary(f"the connection was dropped ({detail})")


def filled_headers(templates: Mapping[str, str], values: Mapping[str, Json]) -> dict[str, str]:
    """Under lower-case names, so that a later one replaces an earlier one however each is spelled."""
    headers = filled(dict(templates), values)
    return checked_headers({name.lower(): str(value) for name, value in headers.items()})


def checked_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"the value of {name} has characters that a header cannot carry")
    return headers


def filled(template: Json, values: Mapping[str, Json], place: str = "") -> Json:
    """The template with ${VARIABLE} and {{placeholder}} filled in. What is filled in is never read as a template.

    A placeholder whose value is None has none yet, so a field that holds nothing else is left out.
    """
    if isinstance(template, dict):
        fields = {key: filled(value, values, key) for key, value in template.items()}
        return {key: value for key, value in fields.items() if value is not None or template[key] is None}
    if isinstance(template, list):
        return [filled(value, values, place) for value in template]
    if not isinstance(template, str):
        return template
    if (whole := PLACEHOLDER.fullmatch(template)) and whole[1] in values:
        return values[whole[1]]

    def text_for(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return "" if value is None else str(value)

    return PLACEHOLDER.sub(text_for, secrets.expand(template, place))
