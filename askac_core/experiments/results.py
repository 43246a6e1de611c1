"""What users are handed: the data of a run or a sweep, which can also draw itself.

Export reads the plain data and knows nothing of these classes.
"""

from typing import TYPE_CHECKING, Any, Self

from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Drawable:
    @classmethod
    def of(cls, data: RunData | SweepData) -> Self:
        result = object.__new__(cls)
        vars(result).update(vars(data))
        return result

    def figure(self: Any, name: str, **options: Any) -> "Figure":
        """Draw one of the figures of `askac export`, to restyle or save."""
        from askac_core.experiments.export import figure  # matplotlib is slow to import

        return figure(self, name, **options)

    def _repr_html_(self: Any) -> str:
        from askac_core.experiments.notebook import html_of

        return html_of(self)


class RunResult(_Drawable, RunData):
    """What `askac.run` returns."""


class SweepResult(_Drawable, SweepData):
    """What `askac.sweep` returns."""

    def run(self, seed: int | None = None, **where: Any) -> RunResult:
        return RunResult.of(super().run(seed, **where))
