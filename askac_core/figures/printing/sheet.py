"""A figure as wide as a journal's column, in the house style."""

import io
import re
import textwrap
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from askac_core.figures.palette import THEMES

WIDTHS = {"one": 84 / 25.4, "two": 174 / 25.4}  # of one and two columns, in inches
COLOURS = THEMES["light"]
TEXT, SMALL = 7.5, 6.5  # points
LINE_HEIGHT = 0.135  # inches

_LETTER_WIDTH = 0.58 / 72  # inches for each point of size, on average
_STYLE: Any = {
    "font.size": TEXT,
    "text.parse_math": False,  # a name such as $x_1$ is only a name
    "axes.titlesize": TEXT,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": COLOURS["rule"],
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "legend.fontsize": SMALL + 0.5,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.borderaxespad": 0.1,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # text stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "askac",  # the same figure gives the same bytes
    **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
    **{f"{axis}tick.major.{size}": at for axis in "xy" for size, at in (("size", 2.5), ("pad", 2))},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), COLOURS["ink"]),
    **dict.fromkeys(("xtick.color", "ytick.color"), COLOURS["ink"]),
}
_NO_BREAK = re.compile(r" (?==)|(?<==) |(?<=\d) (?=[a-z])")  # inside "ρ = 1" or "4 skills"
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE_LOCK = threading.RLock()  # matplotlib's settings belong to the whole process


@contextmanager
def house_style() -> Iterator[None]:
    """Override a user's matplotlibrc, so that an export is repeatable. It is also a decorator."""
    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]):
        yield


class Sheet(Figure):
    """A figure that keeps its text as text however it is saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        keys = ("pdf.fonttype", "svg.fonttype", "savefig.dpi")
        with _STYLE_LOCK, mpl.rc_context({key: _STYLE[key] for key in keys}):  # type: ignore[misc]
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return rendered(self, "png"), {"width": round(130 * self.get_figwidth())}

    def add_legend(self, entries: Mapping[str, Artist]) -> None:
        """Add a legend above everything else, in as few even rows as fit.

        The sheet grows to hold it.
        """
        if not entries:
            return
        width = self.get_figwidth()
        handles, labels = list(entries.values()), [wrapped(label, width - 0.5) for label in entries]
        for rows in range(1, len(entries) + 1):
            columns = -(-len(entries) // rows)
            legend = self.legend(handles, labels, loc="outside upper center", ncols=columns)
            extent = legend.get_window_extent()
            if extent.width <= width * self.dpi or columns == 1:
                break
            legend.remove()
        self.set_figheight(self.get_figheight() + extent.height / self.dpi + 0.06)

    def add_colour_bar(self, colours: ScalarMappable, **shape: Any) -> Colorbar:
        """Add a bar with no outline beside all axes. It stays a vector drawing."""
        bar = self.colorbar(colours, ax=self.axes, pad=0.02, **shape)
        bar.outline.set_visible(False)
        bar.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
        return bar

    def add_caption(self, caption: str) -> None:
        """Add small print below everything else. The sheet grows to hold it."""
        if caption:
            text = wrapped(caption, self.get_figwidth(), SMALL)
            self.supxlabel(text, fontsize=SMALL, color=COLOURS["muted"], linespacing=1.35)
            self.set_figheight(self.get_figheight() + LINE_HEIGHT * (text.count("\n") + 1) + 0.04)


def dot(size: float = 4.5, marker: str = "o", **style: Any) -> Line2D:
    """A marker without a line, for a legend."""
    return Line2D([], [], linestyle="", marker=marker, markersize=size, **style)


def new_sheet(width: str, height: float) -> Sheet:
    return Sheet(figsize=(WIDTHS[width], height), layout="constrained")


@house_style()
def rendered(figure: Figure, form: str, dpi: float = 300) -> bytes:
    """The bytes of a "pdf", "svg" or "png" file."""
    file = io.BytesIO()
    figure.savefig(file, format=form, dpi=dpi, metadata=_NO_DATE.get(form))
    return file.getvalue()


def text_width(text: str, size: float = TEXT) -> float:
    """About how many inches one line takes."""
    return len(text) * size * _LETTER_WIDTH


def wrapped(text: str, inches: float, size: float = TEXT) -> str:
    letters = max(int(inches / text_width("n", size)), 6)
    lines = [textwrap.fill(line, letters) for line in _NO_BREAK.sub("\0", text).split("\n")]
    return "\n".join(lines).replace("\0", " ")
