"""A table as booktabs LaTeX, ready for \\input."""

import re
from collections.abc import Sequence
from dataclasses import replace

from analysis.report.blocks import SIMULATED, Example, Table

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
ONE_COLUMN = 48
PROSE = 0.58
# A float cannot run over a page.
EXAMPLES_A_TABLE, PROSE_ROWS_A_TABLE, ROWS_A_TABLE = 3, 8, 42


def escaped(text: str) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    text = re.sub("-(?=-)", "-{}", text.translate(str.maketrans(COMMANDS)))
    return BEYOND_PDFLATEX.sub(engine_dependent, text)


def engine_dependent(match: re.Match[str]) -> str:
    """The characters themselves under XeLaTeX and LuaLaTeX; their code points under pdflatex."""
    points = " ".join(f"U+{ord(character):04X}" for character in match[0])
    return rf"{{\ifdefined\Umathcode {match[0]}\else({points})\fi}}"


def latex(table: Table, simulated: bool) -> str:
    grid, columns = table.grid, len(table.grid.columns)
    width = sum(max(map(len, cells)) + 2 for cells in zip(grid.headings, *grid.rows, strict=True))
    warning = rf"\textbf{{{SIMULATED}}} " if simulated else ""
    most = PROSE_ROWS_A_TABLE if grid.prose else ROWS_A_TABLE
    body = "".join(
        floating(
            f"{table.name}-{page + 1}" if page else table.name,
            warning + escaped(table.caption) + " (Continued.)" * bool(page),
            "l" * len(grid.labels) + (wrapping(PROSE / columns) if grid.prose else "r") * columns,
            [*spanning_rows(grid.spans), row(grid.headings)],
            list(map(row, replace(grid, rows=grid.rows[start : start + most]).sparse_rows)),
            wide=grid.prose or width > ONE_COLUMN,
        )
        for page, start in enumerate(range(0, len(grid.rows), most))
    )
    return f"% {SIMULATED}\n" * simulated + body


def examples_latex(name: str, caption: str, examples: Sequence[Example]) -> str:
    """Bold and underlining need no package, and survive printing in grey."""
    marks = {"important": r"\textbf{%s}", "uncertain": r"\underline{%s}", "": "%s"}
    rows = []
    for example in examples:
        text = "".join(marks[kind] % spaced(piece) for piece, kind in example.pieces)
        rows.append(rf"{escaped(f'{example.title}. {example.outcome}')} & {text} \\ \addlinespace")
    columns, head = wrapping(0.27) + wrapping(0.68), [row(["Prediction", "Explanation"])]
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


def row(cells: list[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"


def spanning_rows(spans: list[tuple[str, int]]) -> list[str]:
    cells, rules, start = [], [], 1
    for text, width in spans:
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{escaped(text)}}}")
        if text:
            rules.append(rf"\cmidrule(lr){{{start}-{start + width - 1}}}")
        start += width
    return [" & ".join(cells) + r" \\", " ".join(rules)] if spans else []
