"""Turns a request away before it is read: without the token, for another host, or too large."""

import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from bakeoff.components.sources import limits

LOOPBACK = {"127.0.0.1", "::1", "localhost"}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = (
            self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        )
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self.app
        await answer(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        if self.token and path != "/health":
            given = headers.get("authorization", "").encode("latin-1")
            if not hmac.compare_digest(given, f"Bearer {self.token}".encode()):
                return 401, "send the header `Authorization: Bearer TOKEN`"
        # Or a web page could point a name of its own at loopback, and read the answers.
        if not self.token and urlsplit(f"//{headers.get('host')}").hostname not in LOOPBACK:
            return 403, "without a token, the server answers only to localhost"
        if "transfer-encoding" in headers:
            return 411, "state the body's Content-Length"
        if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return 413, f"a request may have at most {limits.REQUEST_BYTES:,} bytes"
        return None
