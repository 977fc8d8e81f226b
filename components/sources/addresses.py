"""Sources that are not on this disk: URLs and SQL queries, and the secrets that they need.

A secret stands in a source as `$NAME`, and is filled in from the environment only for the request.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from string import Template
from urllib.parse import quote

from bakeoff.components.errors import PassingError, UserError

URL = re.compile(r"[A-Za-z][\w+.-]+://|\$\{?\w+\}?(/|$)")
QUERY = re.compile(r"(\$\{?\w+\}?|[\w+]+://.*?)\s+((?:select|with)\s.*)", re.IGNORECASE | re.DOTALL)
WRITTEN_SECRET = re.compile(
    r"://[^/@:\s]*:[^$@\s][^@\s]*@|^https?://[^/@:$\s]+@"
    r"|[?&]([\w-]*(token|secret|password|signature|api_?-?key)|auth|jwt|pass|pwd|sig|key)=[^$&]",
    re.IGNORECASE,
)


def is_remote(source: str) -> bool:
    return bool(URL.match(source) or QUERY.fullmatch(source))


def refuse_secrets(source: str) -> None:
    """The message must not repeat the source."""
    query = QUERY.fullmatch(source)
    if is_remote(source) and WRITTEN_SECRET.search(query[1] if query else source):
        raise UserError(
            "a source has a password or token written in it, which would reach git and the logs. "
            "Put it in an environment variable, and write '$NAME' in its place."
        )


@contextmanager
def with_secrets(address: str) -> Iterator[str]:
    """The address, filled in. No error that leaves this block holds a secret."""
    template, values = Template(address), {}
    for name in template.get_identifiers():
        if name not in os.environ and not name.isupper():  # such as OData's $filter
            continue
        if not os.environ.get(name):
            raise UserError(f"{address} needs the environment variable {name}")
        whole = re.match(rf"\$\{{?{name}\b", address)
        values[name] = os.environ[name] if whole else quote(os.environ[name], safe="")
    try:
        yield template.safe_substitute(values)
    except Exception as error:
        kind = type(error) if isinstance(error, UserError) else UserError
        kind = PassingError if isinstance(error, ConnectionError | TimeoutError) else kind
        raise kind(f"{address}: {_redacted(str(error) or repr(error), values)}") from None


def _redacted(message: str, values: dict[str, str]) -> str:
    message = re.sub(r"\w+://[^\s'\"]+", "the address", message)
    for name, value in values.items():
        parts = {value, os.environ[name], *re.findall(r"(?<=[:=])[^:@&/=]+(?=[@&]|$)", value)}
        for part in sorted(parts, key=len, reverse=True):
            message = message.replace(part, f"${name}")
    return message.strip()
