"""What a report is made of. All text here is plain: each renderer escapes it in its own way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd
from matplotlib.figure import Figure as Canvas

SIMULATED = "SIMULATED ANSWERS: not evidence about people."
KEY = "Important words are blue and underlined; uncertain words are green and dashed."
MAIN_PAGE, DIAGNOSIS_PAGE = "index.html", "diagnosis.html"


@dataclass(frozen=True)
class Grid:
    """A table as it is shown."""

    labels: Sequence[str]
    """Headings of the leading columns, which name the row."""
    columns: Sequence[str | tuple[str, str]]
    """Headings of the figures; a pair is a heading shared with its neighbours, then its own."""
    rows: Sequence[Sequence[str]]
    prose: bool = False
    """Whether the cells hold running text, which wraps, in place of figures."""

    @property
    def headings(self) -> list[str]:
        return [*self.labels, *(c if isinstance(c, str) else c[1] for c in self.columns)]

    @property
    def spans(self) -> list[tuple[str, int]]:
        """The shared headings with their widths, or nothing if there are none."""
        above = [""] * len(self.labels) + ["" if isinstance(c, str) else c[0] for c in self.columns]
        return [(text, len(list(run))) for text, run in groupby(above)] if any(above) else []

    @property
    def sparse_rows(self) -> list[list[str]]:
        """The rows, with each leading label blanked where it repeats the row above."""
        rows = [list(row) for row in self.rows]
        for row, whole, above in zip(rows[1:], self.rows[1:], self.rows, strict=False):
            for place in range(len(self.labels) - 1):
                if whole[: place + 1] == above[: place + 1]:
                    row[place] = ""
        return rows


@dataclass(frozen=True)
class Table:
    """Saved as NAME.csv from `data`, and shown and saved as NAME.tex if `grid` has rows."""

    name: str
    caption: str
    data: pd.DataFrame
    grid: Grid
    folded: str = ""
    """If given, the page hides the table behind this line until it is clicked or printed."""
    terminal: str = ""
    """If given, the terminal summary has the table too, under this line."""
    is_on_page: bool = True
    """False where the findings already give all its figures."""


@dataclass(frozen=True)
class Figure:
    """Saved as NAME.pdf. `draw` returns None when there is nothing to show."""

    name: str
    caption: str
    alt: str
    draw: Callable[[], Canvas | None]


@dataclass(frozen=True)
class Image:
    svg: bytes
    pdf: bytes
    is_narrow: bool
    """Whether it is as wide as one column of a paper."""
    lacking: set[str]
    """Its characters that no installed font has."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""
    """A heading that runs into the text."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Quotation:
    markdown: str


@dataclass(frozen=True)
class Facts:
    """Terms and their values; None is shown as something for the author to fill in."""

    entries: Mapping[str, str | None]


@dataclass(frozen=True)
class Example:
    """A text in pieces, each with its kind: "important", "uncertain" or ""."""

    title: str
    pieces: Sequence[tuple[str, str]]
    outcome: str


@dataclass(frozen=True)
class Remarks:
    """People's own words, hidden behind the title until it is clicked or printed."""

    title: str
    texts: Sequence[str]


Block = Table | Figure | Paragraph | Heading | Quotation | Facts | Example | Remarks


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]
    is_folded: bool = False
    """Whether the page hides it behind its title until that is clicked, or the page is printed."""


@dataclass(frozen=True)
class Finding:
    claim: str
    evidence: str
    primary: bool = False
    figure: Figure | None = None


@dataclass(frozen=True)
class Report:
    title: str
    size: str
    simulated: bool
    findings: Sequence[Finding]
    notes: Sequence[str]
    sections: Sequence[Section]
    links: Mapping[str, str] = field(default_factory=dict)
    """Other pages in the folder, each with its title."""
    declared: bool = True
    """Whether the primary comparison was named before the answers were seen."""
    images: Mapping[str, Image] = field(default_factory=dict)
    """By name, the figures that have something to show, once `illustrated` has drawn them."""

    @property
    def tables(self) -> list[Table]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Table)]

    @property
    def figures(self) -> list[Figure]:
        blocks = [b for section in self.sections for b in section.blocks]
        return [b for b in [*(f.figure for f in self.findings), *blocks] if isinstance(b, Figure)]


def pieces(text: str, kinds: Mapping[tuple[int, ...], str]) -> Iterator[tuple[str, str]]:
    """Cut the text at each span in `kinds`."""
    done = 0
    for (start, end), kind in sorted(kinds.items()):
        yield text[done:start], ""
        yield text[start:end], kind
        done = end
    yield text[done:], ""
