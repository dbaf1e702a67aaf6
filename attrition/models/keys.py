"""The keys that an endpoint is sent."""

import os

from attrition.core import secrets
from attrition.models.endpoints import Endpoint


def keys_of(endpoint: Endpoint) -> set[str]:
    """Their names, as references give them. From now on, `redact` knows each of them."""
    values = []
    if variable := endpoint.api_key_env:
        values.append(secrets.remember(os.environ.get(variable, "").strip(), variable))
    url = endpoint.http.url if endpoint.http else endpoint.base_url or ""
    body = endpoint.http.body if endpoint.http else {}
    for header, written in endpoint.headers.items():
        for name in secrets.variables_in(written):
            values.append(secrets.remember_in_header(os.environ.get(name, "").strip(), header, name))
    for place, template in (("", url), *endpoint.extra_body.items(), *body.items()):
        for name in secrets.variables_in(str(template)):
            values.append(secrets.remember_if_secret(os.environ.get(name, "").strip(), place, variable=name))
    values += secrets.keys_in_url(secrets.expand_those_set(url))
    return {*secrets.names_of(values), *filter(None, [variable])}
