"""A stand-in for a served language model, written from OpenAI's description of its API.

    with ModelServer(lambda messages: "Hello.") as server:
        Endpoint(server.address, server.model).complete([{"role": "user", "content": "Hi"}])

`answer` takes a request's messages. It returns the reply's text, or a mapping from first tokens to
their probabilities, or a `Says`. Every attribute can be changed while the server runs.
"""

import json
import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NO_PROBABILITY = -9999.0
PARAMETERS = {
    *("model", "messages", "max_tokens", "max_completion_tokens", "temperature", "top_p", "seed"),
    *("logprobs", "top_logprobs", "stop", "stream", "n", "user"),
}


@dataclass
class Says:
    content: str | None = None
    first_tokens: dict[str, float] = field(default_factory=dict)
    finish_reason: str = "stop"
    refusal: str | None = None


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer=lambda messages: "Hello.", **attributes):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.model = "stand-in"
        self.reported_model = None
        self.fingerprint = None
        #: The key that it asks for, if any.
        self.key = None
        #: "given", "ignored" or "refused".
        self.logprobs = "given"
        #: Seconds before each reply.
        self.delay = 0.0
        #: While this is cleared, every request hangs.
        self.answering = threading.Event()
        self.answering.set()
        #: A status and headers for each of the next requests to fail with.
        self.failures = []
        #: Each request's body and headers, and the most that were ever waiting together.
        self.requests, self.headers, self.most_at_once = [], [], 0
        self._waiting, self._lock = 0, threading.Lock()
        assert attributes.keys() <= vars(self).keys()
        vars(self).update(attributes)

    @property
    def address(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def respond(self, path, headers, request):
        """Return the status, body and headers of the response."""
        with self._lock:
            self.requests.append(request)
            self.headers.append({name.lower(): value for name, value in headers.items()})
            failure = self.failures.pop(0) if self.failures else None
            self._waiting += 1
            self.most_at_once = max(self.most_at_once, self._waiting)
        time.sleep(self.delay)
        self.answering.wait()
        with self._lock:
            self._waiting -= 1
        sent = headers.get("Authorization", "")
        if failure:
            return *_error(failure[0], f"Failed for {sent}")[:2], failure[1]
        if path != "/v1/chat/completions":
            return _error(404, f"Invalid URL (POST {path})")
        if self.key and sent != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {sent[7:]}", "invalid_api_key")
        if request["model"] != self.model:
            return _error(404, f"The model `{request['model']}` does not exist", "model_not_found")
        if fault := self._fault(request):
            return _error(400, fault)
        return 200, self._completion(request), {}

    def _fault(self, request):
        if unknown := request.keys() - PARAMETERS:
            return f"Unrecognized request argument supplied: {min(unknown)}"
        if not request["messages"] or any(
            each["role"] not in ("system", "user", "assistant") or type(each["content"]) is not str
            for each in request["messages"]
        ):
            return "Invalid 'messages'"
        if request.get("logprobs") and self.logprobs == "refused":
            return "Unsupported parameter: 'logprobs' is not supported with this model."
        if "top_logprobs" in request and not (
            request.get("logprobs") and 0 <= request["top_logprobs"] <= 20
        ):
            return "'top_logprobs' must be from 0 to 20, and needs 'logprobs'"
        return None

    def _completion(self, request):
        says = self.answer(request["messages"])
        if isinstance(says, str):
            says = Says(says, {says.split(" ")[0]: 1.0})
        elif isinstance(says, dict):
            says = Says(max(says, key=says.get), says)
        logprobs = None
        if request.get("logprobs") and self.logprobs == "given" and says.first_tokens:
            ranked = sorted(says.first_tokens.items(), key=lambda pair: -pair[1])
            top = [
                {
                    "token": t,
                    "logprob": math.log(p) if p else NO_PROBABILITY,
                    "bytes": list(t.encode()),
                }
                for t, p in ranked
            ]
            first = top[0] | {"top_logprobs": top[: request.get("top_logprobs", 0)]}
            logprobs = {"content": [first], "refusal": None}
        message = {"role": "assistant", "content": says.content, "refusal": says.refusal}
        choice = {"index": 0, "message": message, "logprobs": logprobs}
        completion = {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": self.reported_model or self.model,
            "choices": [choice | {"finish_reason": says.finish_reason}],
        }
        return completion | ({"system_fingerprint": self.fingerprint} if self.fingerprint else {})


def _error(status, message, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return status, {"error": error}, {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client may give up, or be killed, before its reply.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body, headers = self.server.respond(self.path, self.headers, request)
        content = json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
