"""One chat completion: what is sent, where the key goes, and what each fault says."""

import logging
import time
import traceback

import pytest

from explain.served.address import check_address, key_for
from explain.served.endpoint import Endpoint, ServerError
from tests.model_server import ModelServer, Says

HELLO = [{"role": "user", "content": "Hi"}]
KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def test_a_reply_needs_no_key_usage_or_fingerprint(server):
    reply = Endpoint(server.address + "/chat/completions/", "stand-in").complete(HELLO, seed=1)
    assert (reply.text, reply.model, reply.fingerprint) == ("Hello.", "stand-in", None)
    assert server.requests == [{"model": "stand-in", "messages": HELLO, "seed": 1}]
    assert "authorization" not in server.headers[0]


def test_only_our_own_variable_reaches_the_server_and_no_log_holds_it(server, monkeypatch, caplog):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "BASE_URL"):
        monkeypatch.setenv(f"OPENAI_{name}", "of-another-account")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: of-another-account")
    Endpoint(server.address, "stand-in").complete(HELLO)
    monkeypatch.setenv("SECONDGUESS_API_KEY", f"{KEY}\n")
    with caplog.at_level(logging.DEBUG):
        Endpoint(server.address, "stand-in").complete(HELLO)
    assert [each.get("authorization") for each in server.headers] == [None, f"Bearer {KEY}"]
    assert "another" not in str(server.headers)
    assert caplog.text and KEY not in caplog.text


@pytest.mark.parametrize(
    ("address", "is_sent"),
    [
        ("http://localhost:1/v1", True),
        ("http://[::1]:1/v1", True),
        ("https://API.example.org/v1", True),
        ("http://api.example.org/v1", False),
        ("https://api.example.org.example.net/v1", False),
        ("http://127.0.0.1.example.net/v1", False),
    ],
)
def test_the_key_is_for_loopback_or_the_named_host_over_https(address, is_sent, monkeypatch):
    monkeypatch.setenv("SECONDGUESS_API_KEY", KEY)
    monkeypatch.setenv("SECONDGUESS_API_HOST", "api.example.org")
    assert (key_for(address) == KEY) is is_sent


@pytest.mark.parametrize(
    "address",
    ["localhost:8080", "http://h:port/v1", "http://me:secret@h/v1", "http://h/?secret", 3],
)
def test_an_address_is_refused_without_being_repeated(address):
    with pytest.raises(ValueError, match="address") as caught:
        check_address(address)
    assert "secret" not in str(caught.value)


def test_neither_a_redirect_nor_a_proxy_takes_a_request_elsewhere(server, monkeypatch):
    with ModelServer() as other:
        monkeypatch.setenv("HTTP_PROXY", other.address.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.failures = [(307, {"Location": f"{other.address}/chat/completions"})]
        with pytest.raises(ServerError, match="Correct `endpoint`"):
            Endpoint(server.address, "stand-in").complete(HELLO)
    assert (len(server.requests), other.requests) == (1, [])


def test_each_fault_says_what_to_correct_and_never_the_key(server, monkeypatch):
    def fault(address=server.address, model="stand-in"):
        with pytest.raises(ServerError) as caught:
            Endpoint(address, model, retries=0, timeout=0.3).complete(HELLO)
        assert KEY not in "".join(traceback.format_exception(caught.value))
        return str(caught.value)

    assert "refused the model 'standin'" in fault(model="standin")
    assert "Correct `endpoint`" in fault(server.address.removesuffix("/v1"))
    server.key = "another"
    assert "wants a key. Put it in the environment variable SECONDGUESS_API_KEY" in fault()
    monkeypatch.setenv("SECONDGUESS_API_KEY", KEY)
    assert "refused the key" in fault()
    server.failures = [(500, {}), (200, {})]
    assert "status 500 (Failed for Bearer [the key])" in fault()
    assert "sent no chat completion" in fault()
    server.answering.clear()
    assert "did not answer in time" in fault()
    with ModelServer() as stopped:
        pass
    assert "cannot be reached" in fault(stopped.address)


def test_a_busy_server_is_tried_again_when_it_says(server):
    server.failures = [(429, {"Retry-After": "1"}), (503, {"Retry-After": "0.01"})]
    endpoint, start = Endpoint(server.address, "stand-in"), time.monotonic()
    assert endpoint.complete(HELLO).text == "Hello."
    assert len(server.requests) == 3 and time.monotonic() - start >= 1


@pytest.mark.parametrize(
    "says", [Says(refusal="No."), Says("Half", finish_reason="content_filter"), Says(" \n")]
)
def test_a_refused_filtered_or_blank_reply_is_empty(server, says):
    server.answer = lambda messages: says
    assert Endpoint(server.address, "stand-in").complete(HELLO).text == ""
