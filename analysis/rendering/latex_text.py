"""Users' text as LaTeX, and how wide it prints."""

import re

COMMANDS = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r'\texttt{"}',
    # After the \\ that ends a row, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
}
# pdflatex stops at any character that its default fonts lack.
BEYOND_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿĆćČčĞğİıŁłŃńŐőŒœŘřŚśŞşŠšŰűŽž–—‘’“”…]+")
# In points, at or a little above those of 10-point Computer Modern, which is wider than Times.
WIDTHS = {
    **dict.fromkeys("ijlf.,:;![]'’‘ -", 3.4),
    **dict.fromkeys("rst()I", 4.0),
    **dict.fromkeys("0123456789aceogz/*–", 5.0),
    **dict.fromkeys("bdhknpquvxy", 5.6),
    **dict.fromkeys("mMW…—", 10.3),
    "−": 7.8,
}
OTHER_WIDTH, CODE_POINT_WIDTH = 8.0, 52.0


def escaped(text: str) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    text = re.sub("-(?=-)", "-{}", text.translate(str.maketrans(COMMANDS)))
    return BEYOND_PDFLATEX.sub(engine_dependent, text)


def engine_dependent(match: re.Match[str]) -> str:
    """Print characters as they are under XeLaTeX and LuaLaTeX, and as code points otherwise."""
    points = " ".join(f"U+{ord(character):04X}" for character in match[0])
    return rf"{{\ifdefined\Umathcode {match[0]}\else({points})\fi}}"


def width(text: str) -> float:
    return sum(
        WIDTHS.get(c, CODE_POINT_WIDTH if BEYOND_PDFLATEX.match(c) else OTHER_WIDTH) for c in text
    )


def within(text: str, points: float) -> str:
    """Escape text, and wrap it if it is wider than `points`."""
    if width(text) <= points:
        return escaped(text)
    words = (r"\allowbreak{}".join(map(escaped, pieces(word, points))) for word in text.split())
    return rf"\parbox[t]{{{points:.0f}pt}}{{\raggedright\strut {' '.join(words)}\strut}}"


def pieces(word: str, points: float) -> list[str]:
    """Break a name too long for its column after its punctuation, or failing that anywhere."""
    if width(word) <= points:
        return [word]
    parts = re.findall(r"[^-_/.:]*[-_/.:]+|[^-_/.:]+", word)
    return [piece for part in parts for piece in ([part] if width(part) <= points else part)]
