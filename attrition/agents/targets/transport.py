"""What the HTTP targets share."""

import logging
import re
import ssl
from collections.abc import Mapping

import httpx2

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
    """It follows no redirect, so a key goes nowhere but to the address it was named for."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
    return httpx2.AsyncClient(timeout=TIMEOUT, limits=limits)


def network_failure(error: BaseException) -> Exception:
    detail = secrets.redact(str(error)) or type(error).__name__
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError | httpx2.UnsupportedProtocol | httpx2.InvalidURL):
            return Misconfigured(f"the URL cannot be used ({detail})")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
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
