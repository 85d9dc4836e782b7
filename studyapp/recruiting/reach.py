"""Whether the study's `url` reaches a server on this very database, with working credentials."""

from collections.abc import Mapping
from urllib.parse import urlsplit

import requests
from django.conf import settings

from studyapp.design.chat_models import ChatModel
from studyapp.folder.participant_settings import Recruit
from studyapp.models import Probe
from studyapp.sittings.chats import REPLY_SECONDS
from studyapp.storage.database import database_exists, open_database

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK


def reach_fault(recruit: Recruit, chat_models: Mapping[str, ChatModel] | None = None) -> str | None:
    """Say why [recruit] url does not reach a working server of this study; None if it does.

    The server sends one request to each of `chat_models`, with the key in its own environment.
    """
    url = recruit.url
    fix = (
        "Start `secondguess serve` in this study's folder, or correct [recruit] url. "
        "`secondguess deploy USER@HOST` serves it from a host."
    )
    if settings.LAPTOP_PATHS:
        fix = "That is as the host sees it. `secondguess deploy --yes` repairs and checks it."
    if not database_exists():
        return f"{url} does not reach this study, which has never been served. {fix}"
    open_database()
    models = {name: model.model_dump() for name, model in (chat_models or {}).items()}
    probe = Probe.objects.create(recruit=recruit.model_dump(mode="json"), chat_models=models)
    try:
        reply = requests.get(
            f"{url}/health/",
            params={"probe": probe.key},
            timeout=30 + REPLY_SECONDS * len(models),
            allow_redirects=False,
            proxies={"no_proxy": ",".join(LOOPBACK)},
        )
        match reply.json():
            case {"probe": True, "platform": str(fault)}:
                return (
                    f"The server could not check arrivals: {fault} It reads its credentials from "
                    "its own environment: correct them there, and restart it."
                )
            case {"probe": True, "chat": str(fault)}:
                return (
                    f"A chat would get no reply from {fault} This was tried from the study's "
                    "server, which reads any key from its own environment when it starts."
                )
            case {"probe": True}:
                return None
            case {"status": str(fault)} if reply.status_code == 503:
                return f"The server at {url} is failing: {fault}."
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
