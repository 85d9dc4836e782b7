"""The messages between laptop and host: one marked line of JSON each."""

import base64
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

#: A login script may print lines of its own.
MARK = b"secondguess>"
Message = dict[str, Any]


def send(stream: IO[bytes], **message: object) -> None:
    stream.write(b"\n" + MARK + json.dumps(message).encode() + b"\n")
    stream.flush()


def messages(stream: IO[bytes]) -> Iterator[Message]:
    """Yield each whole message, until the other side has gone."""
    for line in stream:
        if line.startswith(MARK) and line.endswith(b"\n"):
            yield json.loads(line.removeprefix(MARK))


def packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))
