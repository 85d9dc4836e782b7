"""The style that all figures share, and their rendering as SVG and PDF."""

import io
import textwrap
import unicodedata
import warnings
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas

from analysis.rendering.blocks import SIMULATED, Figure, Image
from analysis.rendering.fonts import give_fonts

INK, GREY, FAINT = "#1c2430", "#66707d", "#e3e6ea"
# Okabe and Ito's palette.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
MARKERS = "osD^v"
#: In inches. ACL's column is 3.03 wide.
WIDTH, COLUMN = 5.2, 3.03
MOST_ROWS = 60
STYLE = {
    "font.size": 8,
    # No bold anywhere: embedding a second face doubles the time to save a PDF.
    "axes.titlesize": 9.5,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "grid.color": FAINT,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.2,
    "text.color": INK,
    "ytick.left": False,
    # Users' names stay text, and the same answers give the same bytes.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "secondguess",
    "svg.fonttype": "none",
    # ACL's format checker refuses Type 3 fonts.
    "pdf.fonttype": 42,
}


def rendered(figure: Figure, simulated: bool) -> Image | None:
    """Return the figure as SVG and as PDF, or None if it has nothing to show."""
    with mpl.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = figure.draw()
        if canvas is None:
            return None
        is_narrow = canvas.get_figwidth() <= COLUMN
        if simulated:
            canvas.suptitle(SIMULATED, color="#a33000", fontsize=7.5 if is_narrow else 9)
        lacking = give_fonts(canvas)
        svg, pdf = io.BytesIO(), io.BytesIO()
        lay_out_once(canvas)
        canvas.savefig(svg, format="svg", metadata={"Date": None})
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Image(svg.getvalue(), pdf.getvalue(), is_narrow, lacking)


def lay_out_once(canvas: Canvas) -> None:
    """Fix the layout, since saving a figure that has a layout engine draws it twice."""
    if engine := FigureCanvasSVG(canvas).figure.get_layout_engine():
        engine.execute(canvas)
    canvas.set_layout_engine(None)


def blank(height: float, width: float = WIDTH) -> Canvas:
    return Canvas(figsize=(width, height), layout="constrained")


def short(name: str, most: int = 22) -> str:
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def wrapped(name: str, width: int, lines: int = 4) -> str:
    """Break a name into lines of `width` Latin letters. One too long for `lines` is cut."""
    if any(unicodedata.east_asian_width(c) in "WF" for c in name):
        width = round(0.6 * width)
    return textwrap.fill(short(name, lines * width), width)


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
