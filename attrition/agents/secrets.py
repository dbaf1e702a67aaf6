"""Keeping keys out of files, logs and messages."""

import os
import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from attrition._errors import InputError

HIDDEN = "REDACTED"
# Placeholders such as "EMPTY" or "anything" are no secrets, and hiding them in a reply could change its verdicts.
_PLACEHOLDER = re.compile(r".{0,7}|[A-Za-z][a-z]{0,12}")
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


def redact(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = _known[secret].sub(HIDDEN, text)
    return text


def from_environment(variable: str) -> str:
    value = remember(os.environ.get(variable, "").strip())
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"the value of {variable} has characters that a header cannot carry")
    return value


def expand(template: str) -> str:
    """Fill in each ${VARIABLE}."""

    def value(match: re.Match[str]) -> str:
        if not (found := from_environment(match[1])):
            raise InputError(f"the environment variable {match[1]} is not set")
        return found

    return _VARIABLE.sub(value, template)


def names_variable(text: str) -> bool:
    return _VARIABLE.search(text) is not None


def public_url(url: str) -> str:
    """The URL without its password and query values, any of which may be a key."""
    parts = urlsplit(url)
    credentials, at, host = parts.netloc.rpartition("@")
    if at and not names_variable(credentials):
        for secret in credentials.split(":", 1):
            remember(unquote(secret))
        credentials = HIDDEN
    query = parse_qsl(parts.query, keep_blank_values=True)
    for index, (name, value) in enumerate(query):
        if name not in _PUBLIC_PARAMETERS and value and not names_variable(value):
            remember(value)
            query[index] = (name, HIDDEN)
    return redact(urlunsplit(parts._replace(netloc=credentials + at + host, query=urlencode(query, safe="${}"))))
