"""Who may talk to the server: this machine's own pages and programs, or whoever has the token."""

import hmac
import ipaddress
import secrets
import zlib
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOADS = "/api/uploads"

_LARGEST_BODY = 2**20  # bytes, of any request but an upload
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._secret = secrets.token_bytes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        instead = self._instead(Request(scope)) if scope["type"] == "http" else None
        await (instead or self._app)(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        if not self._token and not is_loopback(_hostname(host)):
            return _refusal(403, "this server answers only to a loopback address or localhost")
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return _refusal(403, "requests from other sites are refused")
        if headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and request.scope["path"] != "/":
            return _refusal(403, "requests from other sites are refused")
        if self._token and self._is_token(request.query_params.get("token")) and request.scope["path"] == "/":
            response = RedirectResponse("/", 303)  # a player can't send a header, so the page uses a cookie
            response.set_cookie(*self._cookie(host), httponly=True, samesite="lax")
            response.delete_cookie("vqa_token")  # in which earlier releases kept the token itself
            return response
        name, value = self._cookie(host)
        has_cookie = hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())
        if self._token and not (has_cookie or self._is_token(headers.get("authorization", "").removeprefix("Bearer "))):
            return _refusal(401, "open /?token=TOKEN, or send the header `Authorization: Bearer TOKEN`")
        if request.scope["path"] != UPLOADS and "transfer-encoding" in headers:
            return _refusal(411, "send a Content-Length")
        if request.scope["path"] != UPLOADS and int(headers.get("content-length", 0)) > _LARGEST_BODY:
            return _refusal(413, f"a request may have at most {_LARGEST_BODY:,} bytes")
        return None

    def _cookie(self, host: str) -> tuple[str, str]:
        """Browsers send it to the host's other ports too, so it is good only here, until this server stops."""
        return f"vqa_session_{zlib.crc32(host.encode()):08x}", hmac.digest(self._secret, host.encode(), "sha256").hex()

    def _is_token(self, text: str | None) -> bool:
        return hmac.compare_digest((text or "").encode(), (self._token or "").encode())


def _hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"error": why}, status)
