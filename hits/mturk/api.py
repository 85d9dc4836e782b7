"""One try of one boto3 call, with its failures sorted by what may have happened."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import ValidationError

from hits import retry
from hits.addresses import is_loopback
from hits.mturk.replies import SHAPES
from hits.platform import OutcomeUnknown, Refused, Unavailable

CLOSED = (
    "Amazon Mechanical Turk closed on 2026-09-30. Recruit with platform = "
    '"prolific" (Prolific) or "link" instead, or give the endpoint_url of a stand-in '
    "such as `secondguess sandbox`."
)

# A boto3 session is not thread-safe, though its clients are.
_CONNECTING = threading.Lock()


class RequestError(Refused):
    """MTurk's own refusal. Its codes vary in letter case, and many are undocumented."""

    def mentions(self, *words: str) -> bool:
        text = str(self).lower().replace(" ", "")
        return any(word.replace(" ", "") in text for word in words)


class Api:
    def __init__(self, endpoint_url: str | None) -> None:
        self._endpoint_url = endpoint_url
        self._client: Any = None

    def call(self, operation: str, **parameters: Any) -> dict[str, Any]:
        client = self._connect()
        from botocore import exceptions

        try:
            reply = getattr(client, operation)(**parameters)
            if operation in SHAPES:
                SHAPES[operation].model_validate(reply)
        except exceptions.ClientError as error:
            raise _sorted(operation, dict(error.response)) from error
        except exceptions.ParamValidationError as error:
            raise Refused(f"MTurk cannot take this {operation}: {error}") from error
        except (exceptions.EndpointConnectionError, exceptions.ConnectTimeoutError) as error:
            raise Unavailable(f"Nothing answers at {self._endpoint_url}. Is it running?") from error
        except exceptions.BotoCoreError as error:
            raise OutcomeUnknown(f"MTurk's reply to {operation} was lost: {error}") from error
        except ValidationError as error:
            first = error.errors()[0]
            fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise _undocumented(operation, fault) from None
        except (AttributeError, TypeError, ValueError, RecursionError) as error:
            # botocore's parser trusts the reply, and fails so on JSON of another shape.
            raise _undocumented(operation, str(error)) from error
        return reply

    def read(self, operation: str, *, hurried: bool = False, **parameters: Any) -> dict[str, Any]:
        return retry.read(lambda: self.call(operation, **parameters), hurried=hurried)

    def rows(self, operation: str, field: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = self.read(operation, MaxResults=100, **parameters)
            yield from page[field]
            if not page.get("NextToken"):
                return
            parameters["NextToken"] = page["NextToken"]

    def _connect(self) -> Any:
        if not self._endpoint_url:
            raise Refused(CLOSED)
        with _CONNECTING:
            self._client = self._client or _client(self._endpoint_url)
        return self._client


@cache
def _session() -> Any:
    import boto3

    return boto3.Session(region_name="us-east-1")


def _client(endpoint_url: str) -> Any:
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    # Credentials are always given outright, and the defaults mode is fixed: left to itself,
    # botocore looks for both at the instance metadata address.
    key, secret, token = "stand-in", "stand-in", None
    if not is_loopback(endpoint_url):
        key = os.environ.get("AWS_ACCESS_KEY_ID", "")
        secret = os.environ.get("AWS_SECRET_ACCESS_KEY", "")
        token = os.environ.get("AWS_SESSION_TOKEN")
        if not (key and secret):
            raise Refused(f"Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY for {endpoint_url}.")
    config = Config(
        defaults_mode="legacy",  # type: ignore[arg-type]
        # botocore's own retries would hide that an earlier try may have taken effect.
        retries={"mode": "standard", "total_max_attempts": 1},
        connect_timeout=5,
        read_timeout=retry.TIMEOUT,
        proxies={} if is_loopback(endpoint_url) else None,
    )
    try:
        return _session().client(
            "mturk",
            endpoint_url=endpoint_url,
            aws_access_key_id=key,
            aws_secret_access_key=secret,
            aws_session_token=token,
            config=config,
        )
    except BotoCoreError as error:
        raise Refused(f"boto3 could not make an MTurk client: {error}") from error


def _undocumented(operation: str, fault: str) -> OutcomeUnknown:
    return OutcomeUnknown(f"MTurk's reply to {operation} is not as its API documents it ({fault}).")


def _sorted(operation: str, response: dict[str, Any]) -> Exception:
    status = response["ResponseMetadata"]["HTTPStatusCode"]
    kind, message = response["Error"].get("Code", ""), response["Error"].get("Message", "")
    said = f"{message} ({response.get('TurkErrorCode') or kind})"
    if status == 429 or kind.startswith("Throttling"):
        return Unavailable(f"MTurk is throttling {operation}: {said}. Try again in a minute.")
    if status >= 500 or kind == "ServiceFault":
        return OutcomeUnknown(f"MTurk failed during {operation}: {said}")
    refusal = RequestError if kind == "RequestError" else Refused
    return refusal(f"MTurk refused {operation}: {said}")
