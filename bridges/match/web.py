"""The server's HTTP side: the socket, the viewer's files, and which browsers are let in."""

import errno
import secrets
import socket
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from ...errors import BotyardError, brief
from ..addresses import is_loopback
from .address import Address

PAGE_FOLDER = Path(__file__).parent / "page"
FILES = {
    "/": ("index.html", "text/html"),
    "/viewer.css": ("viewer.css", "text/css"),
    "/viewer.js": ("viewer.js", "text/javascript"),
    "/offline.js": ("offline.js", "text/javascript"),
    "/rink.js": ("rink.js", "text/javascript"),
}
CONTENT_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"


def listen(host: str, port: int) -> socket.socket:
    """Open the listening socket. Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=256)
    except (OSError, ValueError, TypeError) as error:
        if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
            raise BotyardError(
                f"port {port} is not free; choose another with --port, or any with --port 0"
            ) from None
        raise BotyardError(
            f"cannot listen on {brief(host)}; --host must be an address of this machine"
        ) from None


def address_of(listener: socket.socket, token: str | None) -> Address:
    """The address for clients. Anywhere but on loopback it has a token, made up if need be."""
    host, port = listener.getsockname()[:2]
    if token is None and not is_loopback(host):
        token = secrets.token_urlsafe(12)
    return Address(socket.gethostname() if host in ("0.0.0.0", "::") else host, port, token)


def answer(request: Request, has_token: bool) -> Response | None:
    """Serve a file, or refuse. None lets the request go on to become a WebSocket."""
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    # Without a token, only this check stops a site that has pointed its own name at 127.0.0.1.
    if len(hosts) != 1 or not (has_token or _names_this_machine(hosts[0])):
        return refusal(HTTPStatus.FORBIDDEN, "ask for localhost, or serve with --token")
    if any(origin.lower().partition("://")[2] != hosts[0].lower() for origin in origins):
        return refusal(HTTPStatus.FORBIDDEN, "pages of other sites may not connect")
    if any("websocket" in wish.lower() for wish in request.headers.get_all("Upgrade")):
        return None
    path = request.path.partition("?")[0]
    if path not in FILES:
        return refusal(HTTPStatus.NOT_FOUND, "the viewer is at /")
    name, kind = FILES[path]
    return _response(HTTPStatus.OK, (PAGE_FOLDER / name).read_bytes(), kind)


def refusal(status: HTTPStatus, reason: str) -> Response:
    return _response(status, f"{reason}\n".encode(), "text/plain")


def _names_this_machine(host_header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host_header}").hostname or "")
    except ValueError:
        return False


def _response(status: HTTPStatus, body: bytes, kind: str) -> Response:
    headers = {
        "Connection": "close",
        "Content-Length": str(len(body)),
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Security-Policy": CONTENT_POLICY,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
