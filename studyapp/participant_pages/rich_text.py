"""Markdown in a dataset's cells and in prompts. Any HTML in them stays text."""

import re
from collections.abc import Callable, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from protocols import Protocol
from protocols.faults import too_much_markdown
from protocols.prose import emphasis_without_spaces, highlights, render_right_to_left, struck_out
from studyapp.languages import say
from studyapp.serving.templating import direction

#: From an https address to the href that records a click on it.
Link = Callable[[str], str]

HTTPS = re.compile(r"https://[^/?#]", re.IGNORECASE)
#: Code is drawn as code, or the stars of `a*b*c` would vanish.
CELL_RULES = ("list", "newline", "backticks", "fence")


class Parser(MarkdownIt):
    """A parser of emphasis and the named `rules` alone, whose links can only be https."""

    def __init__(self, *rules: str) -> None:
        super().__init__("zero")
        self.enable(["emphasis", "escape", *rules]).use(emphasis_without_spaces)

    def validateLink(self, url: str) -> bool:
        return bool(HTTPS.match(url))


PROMPTS = Parser()
CELLS = Parser(*CELL_RULES, "link", "autolink").use(highlights)
CELLS_WITHOUT_LINKS = Parser(*CELL_RULES).use(highlights)
METHODS = Parser(*CELL_RULES).use(struck_out)


def emphasised(protocol: Protocol, prompt: str) -> str:
    """Return a translated prompt as HTML with its emphasis, if the protocol has `markdown`."""
    if protocol.markdown is None or too_much_markdown(prompt):
        return prompt
    return Markup(PROMPTS.renderInline(prompt))


def rich_text(text: str, link: Link | None = None, *, draws_links: bool = True) -> Markup:
    """Draw a cell's emphasis, lists, highlights, code and https links, and keep its line breaks.

    Without `draws_links`, a link stays as it was typed. So does all of a text that would be slow
    to parse.
    """
    return drawn(CELLS if draws_links else CELLS_WITHOUT_LINKS, text, link)


def drawn(parser: Parser, text: str, link: Link | None = None) -> Markup:
    if too_much_markdown(text):
        return Markup('<p class="unparsed">{}</p>').format(text)
    tokens = parser.parse(text)
    for token in tokens:
        _adapt(token.children or [], link)
    if direction(text) == "rtl":
        return Markup(render_right_to_left(parser, tokens))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _adapt(inline: Sequence[Token], link: Link | None) -> None:
    for token in inline:
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type == "mark_open":
            token.attrs["data-spoken"] = say("highlighted")
        elif token.type == "s_open":
            token.attrs["data-spoken"] = say("struck out")
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            token.attrs = {
                "href": link(address) if link else address,
                "target": "_blank",
                "rel": "noopener noreferrer",
                "title": say("Opens in a new tab"),
            }
