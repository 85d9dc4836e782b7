from collections.abc import MutableMapping
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.urls import reverse
from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup

from protocols.prose import emphasis_without_spaces, render_right_to_left
from studyapp import languages
from studyapp.languages.direction import right_to_left_share, text_direction

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
MARKDOWN.use(emphasis_without_spaces)


def markdown(text: str) -> Markup:
    """Render the researcher's text to sit under a page's own heading."""
    return rendered(text, page_is_right_to_left=languages.current().is_right_to_left)


@lru_cache(maxsize=16)
def rendered(text: str, *, page_is_right_to_left: bool) -> Markup:
    tokens = MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        for child in token.children or []:
            if child.type == "link_open":
                # Following it in place would take the task out of its frame.
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    if page_is_right_to_left or right_to_left_share(text):
        return Markup(render_right_to_left(MARKDOWN, tokens))
    return Markup(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def direction(text: str) -> str:
    return text_direction(text, page_is_right_to_left=languages.current().is_right_to_left)


class FixedGlobals(Environment):
    """An environment whose templates each get a copy of its globals.

    Jinja's own shares them through a ChainMap, which every import in a template walks slowly.
    """

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        return {**self.globals, **(d or {})}


def environment(**options: Any) -> Environment:
    jinja = FixedGlobals(**options, trim_blocks=True, lstrip_blocks=True)
    jinja.globals |= {
        "url": reverse,
        "root": settings.URL_PATH,
        "say": languages.say,
        "say_count": languages.say_count,
        "language": languages.current,
    }
    jinja.filters |= {"markdown": markdown, "direction": direction}
    return jinja
