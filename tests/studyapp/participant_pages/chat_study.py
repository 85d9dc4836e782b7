"""A study with a chat beside a label, and a stand-in for its model."""

import time

import pytest

from studyapp.models import Turn
from studyapp.sittings.chat_calls import endpoint_of
from tests.model_server import ModelServer
from tests.studyapp.sittings.samples import one_phase

CHAT = {"prompt": "Ask the assistant.", "type": "chat", "model": "helper", "turns": 2}
SCREEN = {"show": ["text"], "ask": ["ask", "first"]}


@pytest.fixture
def model():
    with ModelServer(lambda messages: f"About {messages[-1]['content']}") as server:
        yield server
    endpoint_of.cache_clear()


def chat_lab(new_lab, model, screen=SCREEN, protocol=None, tables=None, **keys):
    served = {"helper": {"endpoint": model.address, "served_as": model.model}}
    protocol = protocol or one_phase(screen, ask=CHAT | keys)
    return new_lab(protocol=protocol, models=served, **tables or {})


def until(is_so):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def settled():
    until(lambda: not any(turn.is_waiting for turn in Turn.objects.all()))


def form_of(tab, button, message=""):
    pressed = tab.page.select_one(f'[name="ask.{button}"]')
    return tab.hidden | {"ask": message, pressed["name"]: pressed["value"]}


def press(tab, button, message=""):
    return tab.open(tab.url, form_of(tab, button, message))


def exchange(tab, message="", button="send"):
    """Press a button, and load the page again once the model has replied or failed."""
    press(tab, button, message)
    settled()
    return tab.open(tab.url)


def said(tab):
    return [part.get_text().strip() for part in tab.page.select(".said :is(.message, .prose)")]
