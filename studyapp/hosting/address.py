"""Choosing the address at which a host serves a study."""

import re
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from hits.addresses import is_secure
from studyapp.errors import StudyError
from studyapp.folder.participant_settings import server_address
from studyapp.hosting.ssh import address_dialled
from studyapp.hosting.survey import Survey

DNS_NAME = re.compile(r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*")
#: No authority gives a certificate for these.
PRIVATE_ENDINGS = (".local", ".localdomain", ".localhost", ".internal", ".lan", ".arpa")


def resolved(name: str) -> set[str]:
    try:
        return {str(found[4][0]) for found in socket.getaddrinfo(name, None)}
    except (OSError, UnicodeError):
        return set()


def is_public_name(name: str) -> bool:
    return bool(DNS_NAME.fullmatch(name)) and not name.endswith(PRIVATE_ENDINGS)


def site_name(host: Survey, given: str | None) -> str:
    """Return `given`, or else the host's own name, once it is seen to lead to the host."""
    dialled = address_dialled(host.destination)
    # A cloud's host often does not know its public address, but `ssh` reached it there.
    addresses = {*host.facts["address"], *resolved(dialled)}
    public = sorted(a for a in addresses if ip_address(a).is_global and ":" not in a)
    if given is None:
        for name in map(str.lower, [dialled, *host.facts["hostname"]]):
            if is_public_name(name) and resolved(name) & addresses:
                return name
        raise StudyError(f"{host.destination} has no name that leads to it. {how_to_name(public)}")
    name = given.strip().lower().removeprefix("https://").rstrip("/.")
    if not is_public_name(name):
        raise StudyError(f"--name takes a public DNS name, not {given!r}. {how_to_name(public)}")
    found = resolved(name)
    # With no public address known, as through a VPN, only the final check can tell.
    if not found or (public and not found & addresses):
        leads = f"leads to {min(found)}, not to" if found else "does not yet lead to"
        raise StudyError(f"{name} {leads} {host.destination}. {how_to_name(public)}")
    return name


def how_to_name(public: list[str]) -> str:
    address = public[0] if public else "the host's public address"
    at_once = f" With no sign-up, try --name {address.replace('.', '-')}.sslip.io."
    return (
        f"HTTPS needs a name that points to {address}. In a few minutes, duckdns.org gives you "
        "one for free, or you can add an A record to a domain of yours. Then give it as --name."
        f"{at_once if public else ''} On a university's VM, use --behind-proxy URL."
    )


def url_on(host: Survey, site: str) -> str:
    """Return the top of `site`, or a path of the study's own if another study is there."""
    if host.own and host.own.front == "caddy" and urlsplit(host.own.url).hostname == site:
        return host.own.url
    top = f"https://{site}"
    return f"{top}/{host.name}" if any(place.url == top for place in host.others) else top


def proxy_url(given: str) -> str:
    try:
        url = server_address(given.strip())
    except ValueError as error:
        raise StudyError(f"--behind-proxy: {error}.") from None
    # The address becomes one word of a line that every study on the host reads.
    if not re.fullmatch(r"[\w.:\[\]-]+", urlsplit(url).netloc, re.ASCII):
        raise StudyError(f"--behind-proxy: {urlsplit(url).netloc!r} is not a host's name.")
    if not is_secure(url):
        raise StudyError("--behind-proxy takes an https:// address, to protect the answers.")
    return url


def listening_at(host: Survey, given: str) -> str:
    """Check --listen, and return it as ADDRESS:PORT."""
    found = re.fullmatch(r"(?:(\d+\.\d+\.\d+\.\d+):)?(\d+)", given.strip(), re.ASCII)
    if not found or not 1023 < int(found[2]) < 65536:
        raise StudyError("--listen takes a port above 1023, or an address too: 127.0.0.1:8100.")
    if found[1] not in (None, "0.0.0.0", "127.0.0.1", *host.facts["address"]):
        raise StudyError(
            f"--listen: {host.destination} has no address {found[1]}. Give 127.0.0.1 for a proxy "
            "on the same machine, or only a port."
        )
    if host.is_taken(port := int(found[2])):
        raise StudyError(f"Port {port} is taken on {host.destination}. Choose another --listen.")
    return f"{found[1] or '0.0.0.0'}:{port}"
