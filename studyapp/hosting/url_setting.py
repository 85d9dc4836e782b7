"""Setting [recruit] url in study.toml, with the researcher's comments and layout kept."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from studyapp.errors import StudyError

VALUE = re.compile(r"""(?<![\w-])(url["']?[ \t]*=[ \t]*)("[^"\n]*"|'[^'\n]*')""")
HEADING = re.compile(r"^\ufeff?[ \t]*\[[ \t]*recruit[ \t]*\][^\r\n]*", re.MULTILINE)


def with_url(path: Path, url: str) -> bytes:
    """Return the file with its `url` set: the first edit that changes that and nothing else."""
    text = path.read_bytes().decode("utf-8")
    wanted = tomllib.loads(text.removeprefix("\ufeff"))
    wanted.setdefault("recruit", {})["url"] = url
    for edited in edits(text, url):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited.removeprefix("\ufeff")) == wanted:
                return edited.encode()
    raise StudyError(f'{path}: set url = "{url}" under [recruit], then run this again.')


def edits(text: str, url: str) -> Iterator[str]:
    end = "\r\n" if "\r\n" in text else "\n"
    yield text
    for found in VALUE.finditer(text):
        yield f'{text[: found.end(1)]}"{url}"{text[found.end() :]}'
    for found in HEADING.finditer(text):
        yield f'{text[: found.end()]}{end}url = "{url}"{text[found.end() :]}'
    yield f'{text}{end}[recruit]{end}url = "{url}"{end}'
