"""Who may ask, and for how much. Every request passes here first."""

import secrets
from collections.abc import Collection

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golfsim.web.limits import MOST_REQUEST_BYTES

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_COOKIE_SECONDS = 30 * 24 * 3600


class Guard:
    """Other sites can make a browser send requests here, or point their own names at this address."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], token: str | None) -> None:
        self._app = app
        self._hosts = hosts
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _own_answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        host = request.headers.get("host", "").lower()
        name, _, port = host.partition(":")
        if name not in self._hosts or not (port.isdecimal() or not port):
            return PlainTextResponse("Open the address that golfsim serve printed.", 400)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Only golfsim's own page may ask this.", 403)
        cookie = f"golfsim-{port}"  # browsers share a host's cookies among its ports
        if self._token and self._is_token(request.query_params.get("token")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(cookie, self._token, max_age=_COOKIE_SECONDS, httponly=True, samesite="lax")
            return welcome
        if self._token and not self._is_token(request.cookies.get(cookie)):
            refusal = "Scan the code, or open the address, that golfsim serve printed at its latest start."
            return PlainTextResponse(f"{refusal} Your games are kept.", 403)
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(request.headers.get("content-length", 0)) > MOST_REQUEST_BYTES:
            return PlainTextResponse(f"A request has at most {MOST_REQUEST_BYTES:,} bytes.", 413)
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), (self._token or "").encode())
