"""Whether the study's `url` reaches a server on this very database."""

from urllib.parse import urlsplit

import requests

from studyapp.models import Probe
from studyapp.storage.database import database_exists, open_database

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK


def reach_fault(url: str) -> str | None:
    fix = "Start `secondguess serve` in this study's folder, or correct [recruit] url."
    if not database_exists():
        return f"{url} does not reach this study, which has never been served. {fix}"
    open_database()
    probe = Probe.objects.create()
    try:
        reply = requests.get(
            f"{url}/health/",
            params={"probe": probe.key},
            timeout=10,
            allow_redirects=False,
            proxies={"no_proxy": ",".join(LOOPBACK)},
        )
        if reply.json() == {"status": "ok", "probe": True}:
            return None
        return f"{url} reaches another study, or this one with another DATABASE_URL. {fix}"
    except requests.JSONDecodeError:
        return (
            f"{url} does not reach this study: something else answers, with HTTP "
            f"{reply.status_code}. {fix} A server reads `url` when it starts."
        )
    except requests.exceptions.SSLError:
        return f"{url} does not reach this study: browsers would not trust its certificate."
    except requests.RequestException:
        return f"{url} does not reach this study: nothing answers there. {fix}"
    finally:
        probe.delete()
