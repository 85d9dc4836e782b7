"""The report's summary as plain text."""

import textwrap

from analysis.rendering.blocks import SIMULATED, Grid, Report

WIDTH = 92
GAP = "   "


def summary(report: Report) -> str:
    lines = [SIMULATED, ""] if report.simulated else []
    lines += [report.title, report.size]
    if report.findings:
        lines += ["", "Findings"]
    tag = "[primary]" if report.declared else "[not declared in advance]"
    for finding in report.findings:
        claim = f"{finding.claim} {tag}" if finding.primary else finding.claim
        lines += [*wrapped(claim, "- "), *wrapped(finding.evidence, "  ")]
    if report.notes:
        lines += ["", "Read with care"]
    for note in report.notes:
        lines += wrapped(note, "- ")
    for table in report.tables:
        if table.terminal and table.grid.rows:
            lines += ["", table.terminal, *aligned(table.grid)]
    # A name from the data must not be able to send the terminal an escape sequence.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def wrapped(text: str, bullet: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=bullet, subsequent_indent="  ")


def aligned(grid: Grid) -> list[str]:
    above = ["" if isinstance(column, str) else column[0] for column in grid.columns]
    rows = [[""] * len(grid.labels) + above] if grid.spans else []
    rows += [grid.headings, *grid.sparse_rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust] * len(grid.labels) + [str.rjust] * len(grid.columns)
    return [
        "  " + GAP.join(pad(c, w) for pad, c, w in zip(pads, row, widths, strict=True)).rstrip()
        for row in rows
    ]
