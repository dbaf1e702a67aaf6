"""What the HTTP targets share."""

import logging
import re
import ssl
from collections.abc import Mapping

import aiohttp
import httpx2
import openai

from attrition._records import Json
from attrition.agents import secrets
from attrition.agents.failures import Misconfigured, Temporary, Unreachable

# The caller times each whole try; only connecting has a limit of its own.
TIMEOUT = httpx2.Timeout(None, connect=10)
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def _redacted(record: logging.LogRecord) -> bool:
    record.msg, record.args = secrets.redact(record.getMessage()), ()
    return True


# These log each request's URL, which may hold a key.
for _logger in ("httpx2", "openai._base_client"):
    logging.getLogger(_logger).addFilter(_redacted)


def http_client() -> httpx2.AsyncClient:
    """On aiohttp, which takes less CPU. It follows no redirect, so a key goes only to the address it was named for."""
    unlimited = httpx2.Limits(max_connections=0)
    hooks = {"request": [_without_credentials]}
    return openai.DefaultAioHttpClient(timeout=TIMEOUT, limits=unlimited, follow_redirects=False, event_hooks=hooks)


async def _without_credentials(request: httpx2.Request) -> None:
    """A URL's user and password are in the Authorization header by now, and aiohttp refuses to be given both."""
    if request.url.userinfo:
        request.url = request.url.copy_with(userinfo=b"")


def network_failure(error: BaseException) -> Exception:
    """Read from aiohttp's own error, because the wrapper reports a dropped connection as one that was never made."""
    detail = secrets.redact(str(error)) or type(error).__name__
    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    if any(
        isinstance(cause, ssl.SSLCertVerificationError | aiohttp.InvalidURL | httpx2.InvalidURL) for cause in causes
    ):
        return Misconfigured(f"the URL cannot be used ({detail})")
    if any(isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError) for cause in causes):
        return Unreachable(f"could not connect ({detail})")
    return Temporary(f"the connection was dropped ({detail})")


def filled(template: Json, values: Mapping[str, Json]) -> Json:
    """The template with ${VARIABLE} and {{placeholder}} filled in. What is filled in is never read as a template."""
    if isinstance(template, dict):
        return {key: filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if (whole := _PLACEHOLDER.fullmatch(template)) and whole[1] in values:
        return values[whole[1]]
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), secrets.expand(template))
