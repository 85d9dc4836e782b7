"""A server's address, and whether the key may be sent to it."""

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

KEY, KEY_HOST = "SECONDGUESS_API_KEY", "SECONDGUESS_API_HOST"
EXAMPLE = "http://127.0.0.1:8080/v1"


def check_address(endpoint: Any) -> str:
    """Return `endpoint` as the base of the API. No message repeats it: it may hold a secret."""
    try:
        address = endpoint.strip().rstrip("/").removesuffix("/chat/completions")
        parts = urlsplit(address)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (AttributeError, TypeError, ValueError):
        is_url = False
    if not is_url or not address.isprintable() or any(sign in address for sign in " \\"):
        raise ValueError(f"give the server's address in full, as in {EXAMPLE}")
    if "@" in parts.netloc or "?" in address or "#" in address:
        raise ValueError(
            f"the address may hold no password, ? or #; a key goes in the variable {KEY}"
        )
    return address


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def may_have_key(address: str) -> bool:
    """Whether the key may go there. The environment decides, so a study's file cannot."""
    named = os.environ.get(KEY_HOST, "").strip()
    host = urlsplit(named if "//" in named else f"//{named}").hostname
    parts = urlsplit(address)
    return is_loopback(address) or (parts.scheme == "https" and parts.hostname == host)


def key_for(address: str) -> str:
    """Return the key to send to `address`, or "" if there is none or it may not go there."""
    key = os.environ.get(KEY, "").strip() if may_have_key(address) else ""
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{KEY} holds a line break or a character that no key has; set it again")
    return key


def key_advice(address: str) -> str:
    """Say what to do about a server that has refused a request for its key."""
    if key_for(address):
        return f"refused the key in {KEY}. Check the key, and that it may use this model"
    if may_have_key(address):
        return f"wants a key. Put it in the environment variable {KEY}"
    if urlsplit(address).scheme != "https":
        return "wants a key, which goes to another machine only over https. Use its https address"
    return (
        f"wants a key. Put it in the environment variable {KEY} and, if you trust that host with "
        f"it, set {KEY_HOST}={urlsplit(address).hostname}"
    )
