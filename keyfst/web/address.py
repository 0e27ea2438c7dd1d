"""Where the page is, and the secret that guards it on a network."""

import os
import re
import secrets
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple, TextIO

from keyfst import files
from keyfst.errors import InputError, needs_extra

with needs_extra("web"):
    import ifaddr
    import segno

LOOPBACK, EVERYWHERE = "127.0.0.1", ("0.0.0.0", "::")
SECRET_VARIABLE, SECRET_FILE = "KEYFST_SECRET", ".secret"


class Address(NamedTuple):
    host: str = LOOPBACK
    port: int = 0
    secret: str = ""

    def links(self) -> list[str]:
        """What to open in a browser, the likeliest first."""
        hosts = _own_addresses() if self.host in EVERYWHERE else [self.host]
        names = (f"[{host}]" if ":" in host else host for host in hosts)
        path = f"/{self.secret}/" if self.secret else "/"
        return [f"http://{name}:{self.port}{path}" for name in names]


def _own_addresses() -> list[str]:
    found = (str(own.ip) for adapter in ifaddr.get_adapters() for own in adapter.ips if own.is_IPv4)
    reachable = [
        host
        for host in found
        if not (ip_address(host).is_loopback or ip_address(host).is_link_local)
    ]
    return reachable or [LOOPBACK]


def secret_for(folder: Path | None) -> str:
    """A study's folder keeps its secret, so that open pages find a restarted server."""
    kept = folder / SECRET_FILE if folder else None
    if SECRET_VARIABLE in os.environ:
        return _checked(os.environ[SECRET_VARIABLE], SECRET_VARIABLE)
    if kept and kept.exists():
        return _checked(files.read_text(kept).strip(), kept)
    secret = secrets.token_urlsafe(16)
    if kept:
        with files.write_text(kept, 0o600) as file:
            print(secret, file=file)
    return secret


def _checked(secret: str, source: object) -> str:
    if not re.fullmatch(r"[\w-]{16,200}", secret, re.ASCII):
        problem = "a secret has 16 or more letters, digits, - or _; remove it to get a new one"
        raise InputError(problem, source)
    return secret


def print_code(link: str, terminal: TextIO) -> None:
    """As a QR code."""
    segno.make_qr(link).terminal(terminal, compact=True, border=2)
