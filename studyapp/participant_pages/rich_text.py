"""Markdown in a dataset's cells and in prompts. Any HTML in them stays text."""

import re
from collections.abc import Callable, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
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
#: Signs that Markdown would swallow, changing what a text says.
NO_MARKUP = re.compile(
    r"""
      (?<=[A-Za-z0-9]) \* (?=[A-Za-z0-9]) | (?<=\)) \* (?=\()    # 2*3*4, (a)*(b)
    | (?<=[A-Za-z0-9]) \*\* (?=[0-9])                            # x**2
    | (?<=[A-Za-zÀ-ÿ0-9]) ` (?!`)                                # it`s
    | ` (?!`) (?=[^`]*`[A-Za-z0-9])                              # the `80s and `90s
    """,
    re.VERBOSE,
)


def _keep_signs(state: StateInline, silent: bool) -> bool:
    if not (signs := NO_MARKUP.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += signs[0]
    state.pos = signs.end()
    return True


class Parser(MarkdownIt):
    """A parser of emphasis and the named `rules` alone, whose links can only be https."""

    def __init__(self, *rules: str) -> None:
        super().__init__("zero")
        self.enable(["emphasis", "escape", *rules]).use(emphasis_without_spaces)
        self.inline.ruler.before("backticks", "no_markup", _keep_signs)

    def validateLink(self, url: str) -> bool:
        return bool(HTTPS.match(url))


PROMPTS = Parser()
#: Code is drawn as code, or the underscores of `__init__` would vanish.
BLOCKS_AND_CODE = ("list", "newline", "backticks", "fence")
CELLS = Parser(*BLOCKS_AND_CODE, "link", "autolink").use(highlights)
REPLIES = Parser(*BLOCKS_AND_CODE)
METHODS = Parser(*BLOCKS_AND_CODE).use(struck_out)


def emphasised(protocol: Protocol, prompt: str) -> str:
    """Return a translated prompt as HTML with its emphasis, if the protocol has `markdown`."""
    if protocol.markdown is None or too_much_markdown(prompt):
        return prompt
    return Markup(PROMPTS.renderInline(prompt))


def rich_text(text: str, link: Link | None = None) -> Markup:
    """Draw a cell's emphasis, lists, highlights, code and https links, and keep its line breaks.

    A text that would be slow to parse stays as it was typed.
    """
    return drawn(CELLS, text, link)


def drawn(parser: MarkdownIt, text: str, link: Link | None = None) -> Markup:
    if too_much_markdown(text):
        return Markup('<p class="unparsed">{}</p>').format(text)
    tokens = parser.parse(text)
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            # Markdown would count 1, 3 as 1, 2, and the numbers may refer to statements.
            token.attrs["value"] = token.info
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
