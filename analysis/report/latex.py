"""A table as booktabs LaTeX, ready for \\input."""

import re

from analysis.report.blocks import SIMULATED, Table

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


def escaped(text: str) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    text = re.sub("-(?=-)", "-{}", text.translate(str.maketrans(COMMANDS)))
    return BEYOND_PDFLATEX.sub(engine_dependent, text)


def engine_dependent(match: re.Match[str]) -> str:
    """The characters themselves under XeLaTeX and LuaLaTeX; their code points under pdflatex."""
    points = " ".join(f"U+{ord(character):04X}" for character in match[0])
    return rf"{{\ifdefined\Umathcode {match[0]}\else({points})\fi}}"


def latex(table: Table, simulated: bool) -> str:
    grid = table.grid
    width = sum(max(map(len, cells)) + 2 for cells in zip(grid.headings, *grid.rows, strict=True))
    environment = "table" if width <= ONE_COLUMN else "table*"
    warning = rf"\textbf{{{SIMULATED}}} " if simulated else ""
    lines = [
        *([f"% {SIMULATED}"] if simulated else []),
        r"% Needs \usepackage{booktabs}",
        rf"\begin{{{environment}}}[tp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{5pt}",
        rf"\caption{{{warning}{escaped(table.caption)}}}",
        rf"\label{{tab:{table.name.replace('_', '-')}}}",
        rf"\begin{{tabular}}{{{'l' * len(grid.labels)}{'r' * len(grid.columns)}}}",
        r"\toprule",
        *spanning_rows(grid.spans),
        row(grid.headings),
        r"\midrule",
        *map(row, grid.sparse_rows),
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
