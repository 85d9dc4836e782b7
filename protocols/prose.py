"""Additions to Markdown: highlights, and scripts that CommonMark or a browser would get wrong."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

#: Chinese, Japanese and Korean; and Thai, Lao, Khmer and Burmese.
UNSPACED = regex.compile(r"[\p{ea=W}\p{ea=F}\p{ea=H}\p{lb=SA}]")

_LETTER = r"[\p{bc=L}&&\w]\p{M}*+"
_SIGN = r"[[ -~\xa0\p{Pd}’٫٬\p{Sc}]--[()A-Za-z0-9]]"
_PIECE = rf"(?:{_LETTER}|\d|\({_SIGN}*+(?:(?:{_LETTER}|\d){_SIGN}*+)++\))"
#: A stretch of left-to-right letters and digits, with the signs that belong to it.
LEFT_TO_RIGHT = regex.compile(
    rf"(?:[+@#\p{{Sc}}]|(?<!\S)[-−])?{_PIECE}(?:{_SIGN}*+{_PIECE})*+[%/=\p{{Sc}}]?", regex.V1
)
#: One number of a list such as "1, 2, 3", which is read in the direction of its sentence.
LISTED_NUMBER = regex.compile(r"(?! )(?:(?![,;.] ).)+")
#: Unicode's noncharacters, which stand for a stretch's ends while Markdown is rendered.
OPEN, CLOSE = "\ufdd0", "\ufdd1"


def emphasis_without_spaces(parser: MarkdownIt) -> None:
    """Let `**风险。**据` be bold. CommonMark wants a space after that full stop's stars."""
    parser.inline.ruler.at("emphasis", _emphasis)


def _emphasis(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and UNSPACED.search(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def struck_out(parser: MarkdownIt) -> None:
    """Strike out what stands between `~~` and `~~`, even inside a word or beside punctuation."""
    parser.enable("strikethrough").inline.ruler.at("strikethrough", _strike_sign)


def _strike_sign(state: StateInline, silent: bool) -> bool:
    known = len(state.delimiters)
    if not strikethrough.tokenize(state, silent):
        return False
    for delimiter in state.delimiters[known:]:
        delimiter.open = delimiter.close = True
    return True


def highlights(parser: MarkdownIt) -> None:
    """Draw `==these words==` as a <mark>. The signs of `a == b` and `a==b` stay as they are."""
    parser.inline.ruler.before("emphasis", "highlight", _highlight_sign)
    parser.inline.ruler2.before("emphasis", "highlight", _pair_highlight_signs)


def _highlight_sign(state: StateInline, silent: bool) -> bool:
    if silent or not state.src.startswith("==", state.pos, state.posMax):
        return False
    start, run = state.pos, state.scanDelims(state.pos, False)
    state.pos += run.length
    state.push("text", "", 0).content = "=" * run.length
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    opens, closes = run.can_open, run.can_close
    # Chinese has no spaces, and Arabic joins "and" to the next word.
    if not (before + after).isascii():
        opens, closes = not after.isspace(), not before.isspace()
    if run.length == 2:
        state.delimiters.append(Delimiter(ord("="), 0, len(state.tokens) - 1, -1, opens, closes))
    return True


def _pair_highlight_signs(state: StateInline) -> None:
    within_links = (meta["delimiters"] for meta in state.tokens_meta if meta)
    for delimiters in (state.delimiters, *within_links):
        for opener in delimiters:
            if opener.marker == ord("=") and opener.end >= 0:
                state.tokens[opener.token] = Token("mark_open", "mark", 1)
                state.tokens[delimiters[opener.end].token] = Token("mark_close", "mark", -1)


def render_right_to_left(parser: MarkdownIt, tokens: Sequence[Token]) -> str:
    """Render parsed Markdown with its phone numbers, addresses and Latin words left to right.

    A browser would lay "+966 11 467" out as three words, from the right. Only an override, and
    no mere direction, also holds groups of Arabic-Indic digits in order.
    """
    for token in tokens:
        _mark_stretches(token.children or [])
    html = parser.renderer.render(tokens, parser.options, {})
    html = regex.sub(f"{OPEN}([^<]*?){CLOSE}", r'<bdo dir="ltr">\1</bdo>', html)
    # A stretch that is partly bold, or a link, cannot be one element. Unicode's controls do the
    # same, but are the second choice, since they are copied along with an address.
    return html.replace(OPEN, "\u2066\u202d").replace(CLOSE, "\u202c\u2069")


def _mark_stretches(inline: Sequence[Token]) -> None:
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    texts = [breaks.get(token.type, token.content) for token in inline]
    characters = list(plain := "".join(texts))
    for start, end in _stretches(plain):
        characters[start] = OPEN + characters[start]
        characters[end - 1] += CLOSE
    for token, text, end in zip(inline, texts, accumulate(map(len, texts)), strict=True):
        token.content = "".join(characters[end - len(text) : end])


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    for found in LEFT_TO_RIGHT.finditer(text):
        if any(map(str.isalpha, found[0])):
            yield found.span()
        else:
            yield from (number.span() for number in LISTED_NUMBER.finditer(text, *found.span()))
