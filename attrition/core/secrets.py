"""Keeping keys out of files, logs and messages."""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from attrition.core.errors import InputError

HIDDEN = "REDACTED"
# What people type where no key is needed is left alone.
_PLACEHOLDER = re.compile(
    r".{0,2}|(?i:(?:(?:sk|not?|none|needed|required|necessary|used|unused|set|dummy|fake|empty|placeholder|your|api"
    r"|key|token|here|is|any|anything|local|lm|studio|ollama|vllm)(?:[ _.-]|$)){1,6})"
)
# A key that could also be a word or a number of a reply is hidden only where the text calls it one.
_ORDINARY = re.compile(r"[a-z]{1,13}|[A-Za-z]{1,7}|\d{1,7}|.{1,4}")
_WORDS_FOR_A_KEY = ("bearer", "basic", "key", "token", "password", "authorization")
_CALLED_A_KEY = r"((?i:%s)\b(?:\W{1,4}(?i:is|was|provided|given))?\W{1,6})"
_SECRET_PLACE = re.compile(
    r"auth(?!or(?!i[sz]))|key(?!word)|token|secret|cookie|passw|passphrase|credential|signature|bearer"
    r"|(?<![a-z])(?:sig|pass|pwd|pat|jwt|code|session|sid|login|pin|otp|psk|creds?)(?![a-z])",
    re.IGNORECASE,
)
_KEY_PREFIX = re.compile(r"(?:sk|pk|rk|gsk|hf|xai|gh[opsu]|glpat|xox[a-z])[-_]")
_TOKEN = re.compile(r"[A-Za-z0-9]{5,}")
_WORD_OR_NUMBER = re.compile(r"(?:[a-z]{1,15}|[A-Z]{1,12}|[a-z]?(?:[A-Z][a-z]{2,14}){1,3}[A-Z]{0,3})\d{0,4}|\d{1,8}")
_PASSPHRASE = re.compile(r"[A-Za-z]{3,}\d*(?:[-_][A-Za-z]{3,}\d*){2,}")
_PUBLIC_PARAMETERS = frozenset(("api-version", "api_version", "version"))
_PUBLIC_HEADER = re.compile(r"(?i)(?:http-)?referer|origin|user-agent|accept(?:-.+)?|content-.+|x-(?:.+-)?title")
"""These say who is calling and in what form, so a reply may well have the same words."""
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_COLLECTION = re.compile(r"(?i)(?:account|deployment|project|org|organi[sz]ation|workspace|model|flow|thread)s")
"""In a URL's path, what follows one of these is an id, and opens nothing by itself."""
_SHORTEST_KEY, _RANDOM_CHARACTERS_IN_A_KEY = 8, 16
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_URL = re.compile(r"\w+://[^\s'\"]+")
_NAMED_VALUE = re.compile(r"""(?:\s--?([\w-]+)[ =]+|\b(\w+)=)['"]?([^\s'"-][^\s'"]*)""")
_LONGEST_NAME = 200
_REFERENCE = re.compile(rf"{HIDDEN}\[([\w.:@-]{{1,{_LONGEST_NAME}}})\]")
"""It is not ${VARIABLE}, which an assistant that writes shell scripts may well say by itself."""


class _Secret(NamedTuple):
    pattern: re.Pattern[str]
    name: str


_known: dict[str, _Secret] = {}
_ordinary: dict[str, _Secret] = {}
_places: dict[str, set[str]] = {}
"""The headers and fields that each ordinary secret is sent under."""
_by_name: dict[str, str] = {}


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


def remember(secret: str, name: str = "", *places: str) -> str:
    """`name` is the variable that holds it, or else says where it was found. `places` are what it is sent under."""
    if _PLACEHOLDER.fullmatch(secret):
        return secret
    if not _ORDINARY.fullmatch(secret):
        _keep(secret, name)
    elif name:
        called = _places[secret] = _places.get(secret, set()) | set(filter(None, places))
        words = "|".join(map(re.escape, (*_WORDS_FOR_A_KEY, *sorted(called))))
        _ordinary[secret] = _Secret(re.compile(rf"{_CALLED_A_KEY % words}{re.escape(secret)}(?!\w)"), name)
        _by_name[name] = secret
    return secret


def _keep(secret: str, name: str) -> None:
    known = _known.get(secret)
    # The first name stays for as long as it is right, so that one key has one reference.
    if known is None or (name and os.environ.get(known.name, "").strip() != secret):
        _known[secret] = _Secret(re.compile("".join(map(_spellings, secret))), name)
    if name:
        _by_name[name] = secret


def _is_secret(value: str, *places: str) -> bool:
    """A value is a secret if it stands under a name such as `token`, or if it does not read as words and numbers."""
    wordy = all(map(_WORD_OR_NUMBER.fullmatch, _TOKEN.findall(value))) and not _KEY_PREFIX.match(value)
    return not wordy or any(map(_SECRET_PLACE.search, places))


def remember_if_secret(value: str, *places: str, variable: str = "") -> str:
    if value and (_is_secret(value, variable, *places) or (variable and _PASSPHRASE.fullmatch(value))):
        remember(value, variable or _name_for(value, places[0] if places else "key"), *places)
    return value


def remember_in_header(value: str, header: str, variable: str = "") -> str:
    """A header's value from the environment is a secret whatever it is called, since a password may read as words."""
    if _PUBLIC_HEADER.fullmatch(header):
        return remember_if_secret(value, header, variable=variable)
    return remember(value, variable or _name_for(value, header), header)


def variable_holding(value: str) -> str:
    """Empty if there is none. A shell fills in `?key=$MY_KEY` before we see it, so the name must be looked up."""
    names = sorted(name for name, held in os.environ.items() if held.strip() == value)
    return next((name for name in names if name.strip("_") and name.isidentifier()), "")


def _name_for(secret: str, place: str, host: str = "") -> str:
    """Without a variable it has an @, so that it is never taken for one."""
    return variable_holding(secret) or re.sub(r"[^\w.:@-]", "_", f"{place}@{host}", flags=re.ASCII)[:_LONGEST_NAME]


def basic_credentials(url: str) -> str:
    """A URL's user and password as the Authorization header carries them, or nothing. Both forms are remembered."""
    credentials, _, host = urlsplit(url).netloc.rpartition("@")
    if not credentials:
        return ""
    user, _, password = map(unquote, credentials.partition(":"))
    remember(password or user, _name_for(password or user, "password", host))
    if password and _is_secret(user):
        remember(user, _name_for(user, "user", host))
    encoded = b64encode(f"{user}:{password}".encode(errors="replace")).decode()
    if len(bare := encoded.rstrip("=")) > 4:
        _keep(bare, _name_for(bare, "credentials", host))
    return encoded


def _is_key_in_path(segment: str, previous: str) -> bool:
    """Stricter than for a query's value, since most of a path is names and ids that a resume needs."""
    if len(segment) < _SHORTEST_KEY or names_variable(segment):
        return False
    if _SECRET_PLACE.search(variable_holding(segment)):
        return True
    random_characters = sum(len(token) for token in _TOKEN.findall(segment) if not _WORD_OR_NUMBER.fullmatch(token))
    # Whoever has a webhook's id can call it.
    if _KEY_PREFIX.match(segment) or _SECRET_PLACE.search(previous) or "hook" in previous.lower():
        return random_characters > 0
    is_random = random_characters >= _RANDOM_CHARACTERS_IN_A_KEY or bool(_UUID.fullmatch(segment))
    return is_random and not _COLLECTION.fullmatch(previous)


def keys_in_url(url: str) -> list[str]:
    """The secrets that are written out in its credentials, its path and its query. They are remembered."""
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    values = []
    if credentials and not names_variable(credentials):
        values += [basic_credentials(url).rstrip("="), *map(unquote, credentials.split(":", 1))]
    for number, (previous, segment) in enumerate(pairwise(map(unquote, parts.path.split("/"))), 1):
        if _is_key_in_path(segment, previous):
            values.append(remember(segment, _name_for(segment, f"path{number}", host)))
    for name, value in parse_qsl(parts.query):
        if name not in _PUBLIC_PARAMETERS and not names_variable(value) and _is_secret(value, name):
            values.append(remember(value, _name_for(value, name, host), name))
    return [value for value in values if value in _known]


def hidden_in_command(command: str) -> str:
    """With ${VARIABLE}, or else a reference, in place of each key in its URLs and after a name such as --token."""
    for url in _URL.findall(command):
        keys_in_url(url)
    for flag, variable, value in _NAMED_VALUE.findall(_URL.sub("", command)):
        if _SECRET_PLACE.search(name := flag or variable) and not names_variable(value):
            remember(value, _name_for(value, name))
    return redact(with_variables(command))


def redact(text: str) -> str:
    """The text with a reference, such as REDACTED[OPENAI_API_KEY], in place of each secret."""
    for secret in sorted(_known, key=len, reverse=True):
        known = _known[secret]
        text = known.pattern.sub(f"{HIDDEN}[{known.name}]" if known.name else HIDDEN, text)
    for known in list(_ordinary.values()):
        text = known.pattern.sub(rf"\1{HIDDEN}[{known.name}]", text)
    return text


def names_of(values: Collection[str]) -> list[str]:
    """The names under which these secrets may be referred to."""
    return [name for name, secret in list(_by_name.items()) if secret in values]


def references_in(text: str) -> list[str]:
    """The names that the text refers to."""
    return list(dict.fromkeys(_REFERENCE.findall(text))) if HIDDEN in text else []


def reference_spans(text: str) -> list[tuple[int, int]]:
    return [reference.span() for reference in _REFERENCE.finditer(text)]


def can_restore(name: str) -> bool:
    return name in _by_name


def restore(text: str, names: Collection[str]) -> str:
    """Undo `redact` for these names. Only secrets that this process was given come back: no variable is read."""
    return _REFERENCE.sub(lambda found: _by_name.get(found[1], found[0]) if found[1] in names else found[0], text)


def load_references(prompt: str) -> None:
    """Read the variables that a trusted prompt refers to, so that it can be restored."""
    for name in references_in(prompt):
        if value := os.environ.get(name, "").strip():
            _by_name[name] = remember(value, name)
        elif name.isidentifier() or not can_restore(name):
            raise InputError(f"the system prompt quotes the key in {name}, which was not stored and is not set here")


def in_every_text(value: Any, change: Callable[[str], str]) -> Any:
    """JSON, with each of its strings changed."""
    if isinstance(value, dict):
        return {in_every_text(name, change): in_every_text(each, change) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [in_every_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def from_environment(variable: str) -> str:
    value = remember(os.environ.get(variable, "").strip(), variable)
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"the value of {variable} has characters that a header cannot carry")
    return value


def expand(template: str, place: str = "") -> str:
    """Fill in each ${VARIABLE}. `place` is the name of the header or field that the template stands under."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1], "").strip()):
            raise InputError(f"the environment variable {match[1]} is not set")
        return remember_if_secret(found, place, variable=match[1])

    return _VARIABLE.sub(value, template)


def expand_those_set(template: str) -> str:
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], "").strip() or match[0], template)


def with_variables(text: str) -> str:
    """The opposite of `expand`: ${VARIABLE} in place of each secret that one holds."""
    for secret in sorted(_known, key=len, reverse=True):
        if secret in text and os.environ.get(name := _known[secret].name, "").strip() == secret:
            text = text.replace(secret, f"${{{name}}}")
    return text


def names_variable(text: str) -> bool:
    return _VARIABLE.search(text) is not None


def variables_in(text: str) -> list[str]:
    return _VARIABLE.findall(text)


def public_url(url: str) -> str:
    """The URL without the keys in its path, and without its password and query values, any of which may be a key.

    Stored runs are matched to their addresses by this form. Only the real secrets among them are hidden elsewhere.
    """
    keys_in_url(url)
    parts = urlsplit(url)
    credentials, at, host = parts.netloc.rpartition("@")
    if at and not names_variable(credentials):
        credentials = HIDDEN
    query = parse_qsl(parts.query, keep_blank_values=True)
    for index, (name, value) in enumerate(query):
        if name not in _PUBLIC_PARAMETERS and value and not names_variable(value):
            query[index] = (name, HIDDEN)
    public = urlunsplit(parts._replace(netloc=credentials + at + host, query=urlencode(query, safe="${}")))
    return _REFERENCE.sub(HIDDEN, redact(public))


def stored_url(url: str) -> str:
    """With its keys as ${VARIABLE}, if that leaves nothing to hide, so that it works as it is. Else `public_url`."""
    public = public_url(url)
    referring = public_url(with_variables(url))
    return public if HIDDEN in referring else referring
