"""A table as booktabs LaTeX, ready for \\input, in floats that fit a two-column paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, product
from math import ceil

from analysis.rendering.blocks import SIMULATED, Example, Grid, Table
from analysis.rendering.latex_text import escaped, width, within

# In points. ACL's page is 455 wide, and its column 219.
PAGE, COLUMN, GAP = 450, 215, 8
NARROWEST, WIDEST_HEADING = 36, 75
PROSE = 0.58
# A float cannot run over a page.
EXAMPLES_A_TABLE, PROSE_ROWS_A_TABLE, LINES_A_TABLE = 3, 8, 42


def latex(table: Table, simulated: bool) -> str:
    warning = rf"\textbf{{{SIMULATED}}} " if simulated else ""
    widths, leading = column_widths(table.grid), len(table.grid.labels)
    parts = product(column_runs(table.grid, widths), list(row_runs(table.grid, widths)))
    floats = []
    for page, (run, rows) in enumerate(parts):
        places = [*range(leading), *(leading + place for place in run)]
        grid = replace(
            table.grid,
            columns=[table.grid.columns[place] for place in run],
            rows=[[cells[place] for place in places] for cells in rows],
        )
        name = f"{table.name}-{page + 1}" if page else table.name
        caption = warning + escaped(table.caption) + (" (Continued.)" if page else "")
        floats.append(grid_float(name, caption, grid, [widths[place] for place in places]))
    return (f"% {SIMULATED}\n" if simulated else "") + "".join(floats)


def column_widths(grid: Grid) -> list[float]:
    """Choose each column's width. Figures stay on one line; headings and long names wrap."""
    leading, widths = len(grid.labels), []
    for heading, *cells in zip(grid.headings, *grid.rows, strict=True):
        widths.append(max(min(width(heading), WIDEST_HEADING), *map(width, cells)))
    if grid.prose:
        widths[leading:] = [PROSE * PAGE / len(grid.columns)] * len(grid.columns)
    figures = [min(w, PAGE if grid.prose else PAGE / 2 - GAP) for w in widths[leading:]]
    most = ceil(min(max(widths[:leading], default=0), PAGE))
    choices = [
        [min(w, cap) for w in widths[:leading]] + figures
        for cap in range(max(most, NARROWEST), NARROWEST - 1, -1)
    ]

    def cost(choice: list[float]) -> tuple[float, int]:
        runs = column_runs(grid, choice)
        widest = max(sum(choice[leading + place] + GAP for place in run) for run in runs)
        return max(sum(w + GAP for w in choice[:leading]) + widest - PAGE, 0), len(runs)

    return min(choices, key=cost)


def column_runs(grid: Grid, widths: Sequence[float]) -> list[list[int]]:
    """Divide the columns among floats. Those under one heading stay together where they can."""
    leading = len(grid.labels)
    room = PAGE - sum(w + GAP for w in widths[:leading])

    def fits(run: list[int]) -> bool:
        return grid.prose or sum(widths[leading + place] + GAP for place in run) <= room + 1e-6

    above = [place if isinstance(c, str) else c[0] for place, c in enumerate(grid.columns)]
    runs: list[list[int]] = [[]]
    for _, places in groupby(range(len(above)), above.__getitem__):
        group = list(places)
        for piece in [group] if fits(group) else [[place] for place in group]:
            if runs[-1] and not fits(runs[-1] + piece):
                runs.append([])
            runs[-1] += piece
    return runs


def row_runs(grid: Grid, widths: Sequence[float]) -> Iterator[Sequence[Sequence[str]]]:
    start, used = 0, 0
    for place, cells in enumerate(grid.rows):
        lines = max(
            1 if width(cell) <= w else ceil(1.25 * width(cell) / w)
            for cell, w in zip(cells, widths, strict=True)
        )
        is_full = (
            place - start == PROSE_ROWS_A_TABLE if grid.prose else used + lines > LINES_A_TABLE
        )
        if is_full and place > start:
            yield grid.rows[start:place]
            start, used = place, 0
        used += lines
    yield grid.rows[start:]


def grid_float(name: str, caption: str, grid: Grid, widths: Sequence[float]) -> str:
    columns = len(grid.columns)
    return floating(
        name,
        caption,
        "l" * len(grid.labels) + ("l" if grid.prose else "r") * columns,
        [*spanning_rows(grid.spans, widths), row(grid.headings, widths)],
        [row(cells, widths) for cells in grid.sparse_rows],
        wide=sum(w + GAP for w in widths) > COLUMN,
    )


def examples_latex(name: str, caption: str, examples: Sequence[Example]) -> str:
    """Typeset examples in bold and underlining, which need no package and survive grey print."""
    marks = {"important": r"\textbf{%s}", "uncertain": r"\underline{%s}", "": "%s"}
    rows = []
    for example in examples:
        text = "".join(marks[kind] % spaced(piece) for piece, kind in example.pieces)
        rows.append(rf"{escaped(f'{example.title}. {example.outcome}')} & {text} \\ \addlinespace")
    columns, head = wrapping(0.27) + wrapping(0.68), [r"Prediction & Explanation \\"]
    return "".join(
        floating(f"{name}-{page + 1}", escaped(caption), columns, head, part, wide=True)
        for page, start in enumerate(range(0, len(rows), EXAMPLES_A_TABLE))
        for part in [rows[start : start + EXAMPLES_A_TABLE]]
    )


def spaced(piece: str) -> str:
    return " ".join(map(escaped, piece.split(" ")))


def wrapping(share: float) -> str:
    return rf"p{{{share:.2f}\linewidth}}"


def floating(
    name: str, caption: str, columns: str, head: list[str], rows: list[str], *, wide: bool
) -> str:
    environment = "table*" if wide else "table"
    lines = [
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{{environment}}}[tp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{5pt}",
        rf"\caption{{{caption}}}",
        rf"\label{{tab:{name.replace('_', '-')}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        *head,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def row(cells: Sequence[str], widths: Sequence[float]) -> str:
    return " & ".join(map(within, cells, widths)) + r" \\"


def spanning_rows(spans: list[tuple[str, int]], widths: Sequence[float]) -> list[str]:
    cells, rules, start = [], [], 1
    for text, count in spans:
        room = sum(w + GAP for w in widths[start - 1 : start - 1 + count]) - GAP
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{within(text, room)}}}")
        if text:
            rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
        start += count
    return [" & ".join(cells) + r" \\", " ".join(rules)] if spans else []
