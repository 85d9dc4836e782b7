"""`Endpoint`, which sends one chat completion to a server and returns its `Reply`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from explain.served.address import EXAMPLE, check_address, is_loopback, key_advice, key_for

if TYPE_CHECKING:
    import openai

Messages = Sequence[Mapping[str, str]]
#: The most that OpenAI, vLLM and Ollama allow by default.
TOP_LOGPROBS = 20
#: What OpenAI and vLLM give a token that has no probability.
IMPOSSIBLE = -9999
CONNECT_SECONDS = 5
QUOTED_CHARACTERS = 300


class ServerError(ValueError):
    """A server gave no reply. The message is for the researcher, and never holds the key."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Reply(BaseModel, frozen=True):
    """What a model wrote, and what the server said of it."""

    #: Empty if the model refused, was filtered or wrote nothing.
    text: str = ""
    #: Whether `max_tokens` ended it.
    is_cut: bool = False
    #: The likeliest first tokens with their log-probabilities; empty if the server gives none.
    first_tokens: list[tuple[str, float]] = []
    model: str | None = None
    fingerprint: str | None = None


class Endpoint:
    """One model on one server. Threads may share it.

    A 429, a 5xx or a lost connection is tried again up to `retries` times, as Retry-After says.
    Each try waits `timeout` seconds for the server.
    """

    def __init__(self, address: str, model: str, *, retries: int = 6, timeout: float = 300) -> None:
        # It takes a second to import, which commands without a served model are spared.
        import openai

        self.address, self.model = check_address(address), model
        self._key = key_for(self.address)
        self._client = openai.OpenAI(
            base_url=self.address,
            api_key="replaced in _set_headers",
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
            # A redirect, or a proxy for loopback, would take the key and the texts elsewhere.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not is_loopback(self.address),
                event_hooks={"request": [self._set_headers]},
            ),
        )

    def complete(self, messages: Messages, **sampling: Any) -> Reply:
        """Send `messages`, each with a role and content, or raise `ServerError`.

        `sampling` holds the API's own parameters, such as `max_tokens` and `temperature`.
        """
        import openai

        request = {"model": self.model, "messages": [*map(dict, messages)], **sampling}
        try:
            body = self._client.post("/chat/completions", body=request, cast_to=bytes)
            return _Completion.model_validate_json(body).reply()
        except openai.APIStatusError as error:
            # Azure reports a filtered prompt as a bad request.
            if error.code == "content_filter":
                return Reply()
            fault, status = self._refusal(error), error.status_code
        except openai.APITimeoutError:
            fault, status = "did not answer in time. Check that it is running and not busy", None
        except openai.APIConnectionError as error:
            cause = self._quoted(str(error.__cause__ or error))
            fault, status = f"cannot be reached ({cause}). Start it, or correct `endpoint`", None
        except ValidationError:
            fault, status = f"sent no chat completion. Correct `endpoint`, as in {EXAMPLE}", None
        # Raised out here, the error keeps no link to the request, whose headers hold the key.
        raise ServerError(f"the server at {self.address} {fault}.", status)

    def _set_headers(self, request: Any) -> None:
        """Replace the client's headers, into which it copies several OPENAI_* variables."""
        request.headers.clear()
        request.headers["Host"] = request.url.netloc.decode()
        request.headers["Content-Length"] = str(len(request.content))
        request.headers["Content-Type"] = request.headers["Accept"] = "application/json"
        request.headers["User-Agent"] = "secondguess"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _refusal(self, error: "openai.APIStatusError") -> str:
        status, body = error.status_code, error.body
        if status in (401, 403):
            # Its own words may quote part of the key.
            return key_advice(self.address)
        said = self._quoted(str(body.get("message", body) if isinstance(body, dict) else body))
        if status in (400, 404) and self.model in said:
            return f"refused the model {self.model!r} ({said}). Check its name, `served_as`"
        if status in (404, 405) or status < 400:
            return (
                f"has no chat completions there (status {status}). Correct `endpoint`, which "
                f"usually ends as {EXAMPLE} does, or else the model's name, `served_as`"
            )
        if status == 429 or status >= 500:
            return f"keeps answering with status {status} ({said}). Try again later"
        return f"refused a request with status {status} ({said})"

    def _quoted(self, said: str) -> str:
        said = said.replace(self._key, "[the key]") if self._key else said
        return "".join(filter(str.isprintable, " ".join(said.split())))[:QUOTED_CHARACTERS]


class _Token(BaseModel):
    token: str
    # llama.cpp writes null for minus infinity.
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None

    def reply(self) -> Reply:
        choice = self.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Reply(model=self.model, fingerprint=self.system_fingerprint)
        tokens = choice.logprobs.content if choice.logprobs else None
        listed = (tokens[0].top_logprobs or []) if tokens else []
        return Reply(
            # PostgreSQL cannot store a NUL.
            text=(choice.message.content or "").replace("\0", "").strip(),
            is_cut=choice.finish_reason == "length",
            # JSON has no minus infinity, so a reply that held one could not be kept.
            first_tokens=[
                (e.token, max(IMPOSSIBLE, e.logprob)) for e in listed if e.logprob is not None
            ],
            model=self.model,
            fingerprint=self.system_fingerprint,
        )
