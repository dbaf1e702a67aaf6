"""Keeping keys out of files, logs and messages."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from attrition.core.errors import InputError

HIDDEN = "REDACTED"
# Hiding a word in a reply costs the turn its verdict, so what people type where no key is needed is left alone.
_PLACEHOLDER = re.compile(
    r".{0,7}|[A-Za-z][a-z]{0,12}|(?i:(?:(?:sk|not?|none|needed|required|necessary|used|unused|set|dummy|fake|empty"
    r"|placeholder|your|api|key|token|here|is|any|local|lm|studio|ollama|vllm)(?:[ _.-]|$)){1,6})"
)
_SECRET_PLACE = re.compile(
    r"auth(?!or(?!i[sz]))|key(?!word)|token|secret|cookie|passw|passphrase|credential|signature|bearer"
    r"|(?<![a-z])(?:sig|pass|pwd|pat|jwt|code|session|sid)(?![a-z])",
    re.IGNORECASE,
)
_KEY_PREFIX = re.compile(r"(?:sk|pk|rk|gsk|hf|xai|gh[opsu]|glpat|xox[a-z])[-_]")
_TOKEN = re.compile(r"[A-Za-z0-9]{5,}")
_WORD_OR_NUMBER = re.compile(r"(?:[a-z]{1,15}|[A-Z]{1,12}|[a-z]?(?:[A-Z][a-z]{2,14}){1,3}[A-Z]{0,3})\d{0,4}|\d{1,8}")
_PUBLIC_PARAMETERS = frozenset(("api-version", "api_version", "version"))
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_known: dict[str, re.Pattern[str]] = {}


def _spellings(character: str) -> str:
    """A pattern for the character as a URL, JSON or HTML may escape it."""
    if character.isascii() and character.isalnum():
        return character
    forms = []
    # In a URL's query, + is a space.
    for each in " +" if character in " +" else character:
        code, in_url = ord(each), "".join(f"%(?:25)?{byte:02x}" for byte in each.encode(errors="replace"))
        forms += [rf"\\{{0,3}}{re.escape(each)}", rf"(?i:{in_url}|\\{{1,2}}u{code:04x}|&#x{code:x};|&#{code};)"]
    return f"(?:{'|'.join(forms)})"


def remember(secret: str) -> str:
    if secret not in _known and not _PLACEHOLDER.fullmatch(secret):
        _known[secret] = re.compile("".join(map(_spellings, secret)))
    return secret


def remember_if_secret(value: str, *places: str) -> str:
    """A value is a secret if it stands under a name such as `token`, or if it does not read as words and numbers."""
    wordy = all(map(_WORD_OR_NUMBER.fullmatch, _TOKEN.findall(value))) and not _KEY_PREFIX.match(value)
    return remember(value) if not wordy or any(map(_SECRET_PLACE.search, places)) else value


def basic_credentials(url: str) -> str:
    """A URL's user and password as the Authorization header carries them, or nothing. Both forms are remembered."""
    credentials = urlsplit(url).netloc.rpartition("@")[0]
    if not credentials:
        return ""
    user, _, password = map(unquote, credentials.partition(":"))
    remember(password or user)
    remember_if_secret(user)
    encoded = b64encode(f"{user}:{password}".encode(errors="replace")).decode()
    if (bare := encoded.rstrip("=")) not in _known and len(bare) > 4:
        _known[bare] = re.compile("".join(map(_spellings, bare)))
    return encoded


def redact(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = _known[secret].sub(HIDDEN, text)
    return text


def from_environment(variable: str) -> str:
    value = remember(os.environ.get(variable, "").strip())
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"the value of {variable} has characters that a header cannot carry")
    return value


def expand(template: str, place: str = "") -> str:
    """Fill in each ${VARIABLE}. `place` is the name of the header or field that the template stands under."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1], "").strip()):
            raise InputError(f"the environment variable {match[1]} is not set")
        return remember_if_secret(found, match[1], place)

    return _VARIABLE.sub(value, template)


def names_variable(text: str) -> bool:
    return _VARIABLE.search(text) is not None


def variables_in(text: str) -> list[str]:
    return _VARIABLE.findall(text)


def public_url(url: str) -> str:
    """The URL without its password and query values, any of which may be a key.

    Stored runs are matched to their addresses by this form. Only the real secrets among them are hidden elsewhere.
    """
    parts = urlsplit(url)
    credentials, at, host = parts.netloc.rpartition("@")
    if at and not names_variable(credentials):
        basic_credentials(url)
        credentials = HIDDEN
    query = parse_qsl(parts.query, keep_blank_values=True)
    for index, (name, value) in enumerate(query):
        if name not in _PUBLIC_PARAMETERS and value and not names_variable(value):
            remember_if_secret(value, name)
            query[index] = (name, HIDDEN)
    return redact(urlunsplit(parts._replace(netloc=credentials + at + host, query=urlencode(query, safe="${}"))))
