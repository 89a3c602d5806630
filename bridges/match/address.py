"""Where a match is served."""

from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from ...errors import BotyardError, brief

DEFAULT_PORT = 7655


class Address(NamedTuple):
    """Where a match server listens.

    Args:
        host: A name or an IP address.
        port: The TCP port.
        token: The server's secret, if it has one.
        is_secure: Whether to connect through TLS.
    """

    host: str
    port: int
    token: str | None = None
    is_secure: bool = False

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def socket(self) -> str:
        return f"{'wss' if self.is_secure else 'ws'}://{self.place}/"

    @property
    def page(self) -> str:
        fragment = f"#token={quote(self.token, safe='')}" if self.token else ""
        return f"{'https' if self.is_secure else 'http'}://{self.place}/{fragment}"


def parse_address(text: str, token: str | None = None) -> Address:
    """Read a server's address.

    Args:
        text: What the server printed, or a bare host or host:port.
        token: The secret to use if the text holds none.
    """
    try:
        parts = urlsplit(text.strip() if "//" in text else f"//{text.strip()}")
        is_secure = parts.scheme in ("https", "wss")
        port = parts.port or (443 if is_secure else DEFAULT_PORT)
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        host = ""
    # A port alone would be taken for an IPv4 address written as one number.
    if not host or host.isdigit() or not (is_secure or parts.scheme in ("", "http", "ws")):
        raise BotyardError(
            f"the address must look like http://127.0.0.1:{DEFAULT_PORT}/, not {brief(text)}"
        )
    token = parse_qs(parts.fragment).get("token", [token])[0]
    return Address(host, port, token, is_secure)
