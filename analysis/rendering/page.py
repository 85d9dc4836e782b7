"""The report as one self-contained HTML page."""

import re
from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from analysis.rendering.blocks import SIMULATED, Block, Figure, Report, Table
from analysis.rendering.verdicts import PRIMARY, UNDECLARED
from protocols.prose import emphasis_without_spaces


def page(report: Report) -> str:
    def shown(block: Block) -> bool:
        if isinstance(block, Table):
            return bool(block.grid.rows) and block.is_on_page
        return not isinstance(block, Figure) or block.name in report.images

    templates = Environment(
        loader=PackageLoader("analysis.rendering"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"markdown": markdown, "figure_and_aside": figure_and_aside}
    sections = [(section, list(filter(shown, section.blocks))) for section in report.sections]
    return templates.get_template("index.html").render(
        report=report,
        sections=[(section, blocks) for section, blocks in sections if blocks],
        images={name: b64encode(image.svg).decode() for name, image in report.images.items()},
        table_numbers={t.name: n for n, t in enumerate(filter(shown, report.tables), start=1)},
        figure_numbers={name: n for n, name in enumerate(report.images, start=1)},
        saved_only=[t for t in report.tables if t.grid.rows and not t.is_on_page],
        warning=SIMULATED,
        primary_tag=PRIMARY if report.declared else UNDECLARED,
    )


def markdown(text: str) -> Markup:
    """Render Markdown without raw HTML or images, and keep its headings out of the outline."""
    parser = MarkdownIt("commonmark", {"html": False}).disable("image").use(emphasis_without_spaces)
    html = re.sub(r"<h\d>(.*?)</h\d>", r"<p><b>\1</b></p>", parser.render(text), flags=re.DOTALL)
    return Markup(html)


def figure_and_aside(cell: str) -> list[str]:
    """Split "63.3 [50.1, 74.9]" so that the page can set the second part more quietly."""
    return re.split(r" (?=[\[(])", cell, maxsplit=1)
