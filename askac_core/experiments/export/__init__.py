"""From runs and sweeps to figures, tables and files: for Python, `askac export` and the pages.

A view is a source, the name of a figure and its `FigureOptions`. `FigureView.drawing` works out
what it shows, once. The pages hand that to plotly, and `output` to matplotlib, CSV and LaTeX.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askac_core.errors import one_of
from askac_core.experiments.export.options import KINDS
from askac_core.experiments.export.sources import Sources, results_of
from askac_core.experiments.export.views import FigureView

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure(source: Sources, name: str, **options: Any) -> "Figure":
    """Draw one of the figures of `askac export`, to restyle or save. Runs go side by side."""
    from askac_core.experiments.export import output  # matplotlib is slow to import

    one_of("figure", name, [known for known, kind in KINDS.items() if "pdf" in kind.formats])
    return output.sheet(FigureView.of(results_of(source), name, options))


def export(
    source: Sources,
    figure: str,
    to: str | PathLike[str],
    *,
    overwrite: bool = False,
    plugins: Sequence[str | PathLike[str]] = (),
    **options: Any,
) -> list[Path]:
    """Write a figure, its data and a note with the command that makes it again. Returns the files.

    The ending of `to` chooses the format. A source that is only in memory is saved beside the
    figure, for that command to read.
    """
    from askac_core.experiments.export import output

    target = Path(to).expanduser()
    contents = output.bundle(
        source, FigureView.of(results_of(source), figure, options), target, plugins
    )
    output.write(contents, overwrite)
    return list(contents)
