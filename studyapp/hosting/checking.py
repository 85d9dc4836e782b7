"""Checking from the laptop that a study's address reaches it, as a participant's browser would."""

import time
from urllib.parse import urlsplit

import requests

from studyapp.hosting.record import Host

#: A certificate usually takes a few seconds, and a server as long to start.
PATIENCE_SECONDS = 90


def proxy_needs(host: Host) -> str:
    address, _, port = host.listen.rpartition(":")
    target = "this host" if address == "0.0.0.0" else address
    return (
        f"The proxy must pass {host.url}/ to port {port} of {target} by plain HTTP, with the path "
        f"unchanged, and with the headers `Host: {urlsplit(host.url).netloc}`, "
        "`X-Forwarded-Proto: https` and `X-Forwarded-For`. Its log of requests would hold "
        "participants' ids, so ask for that to be off."
    )


def address_fault(url: str, probe: str) -> str | None:
    """Say why `url` does not reach the database that holds `probe`; None if it does."""
    try:
        health = requests.get(f"{url}/health/?probe={probe}", timeout=10, allow_redirects=False)
        if health.status_code == requests.codes.bad_request:
            return "the request is refused, as it is when a proxy changes the `Host` header"
        if "json" not in health.headers.get("Content-Type", ""):
            return f"the reply is HTTP {health.status_code}, and not the study's"
        if (reply := health.json()) != {"status": "ok", "probe": True}:
            return f"another study answers, or this one is failing: {reply}"
        if requests.get(f"{url}/dashboard/login/", timeout=10, allow_redirects=False).is_redirect:
            return "pages redirect for ever, as they do without `X-Forwarded-Proto: https`"
    except requests.exceptions.SSLError:
        return "it has no certificate that browsers trust"
    except requests.RequestException:
        return "nothing answers there"
    return None


def lasting_fault(host: Host, probe: str) -> str | None:
    # A proxy that is not set up yet is the usual case, and waiting would not mend it.
    deadline = time.monotonic() + PATIENCE_SECONDS / (6 if host.is_behind_proxy else 1)
    while (fault := address_fault(host.url, probe)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return fault
