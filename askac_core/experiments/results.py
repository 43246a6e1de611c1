"""What users are handed: the data of a run or a sweep, which can also draw itself.

Export reads the plain data and knows nothing of these classes.
"""

from typing import TYPE_CHECKING, Any, Self

from askac_core.experiments.runs import RunData
from askac_core.experiments.sweeps.data import SweepData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Drawable:
    """Gives a result its figures and its view in a notebook."""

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
        from askac_core.experiments.notebook import run_html, sweep_html

        return run_html(self) if isinstance(self, RunData) else sweep_html(self)


class RunResult(_Drawable, RunData):
    """What `askac.run` returns: the episodes, a summary, the graph, the skills and the figures.

    >>> import askac_core as askac
    >>> result = askac.run("two-rooms", episodes=60)
    >>> result.episodes["steps"].shape, result.summary["optimal_steps"], result.outcome.grade
    ((60,), 32.0, 'solved')
    >>> result.graph().nodes[result.world.starts[0]]["pos"]
    (1.0, 1.0)
    >>> result.figure("curves", columns=["steps"]).axes[0].get_ylabel()
    'Steps'
    """


class SweepResult(_Drawable, SweepData):
    """What `askac.sweep` returns: the measures of its runs, and statistics over their seeds.

    Arrays have an axis for each of `axes`, and then one for the seed. A keyword such as
    `agent="aska"`, `world="taxi"` or `rho=0.5` picks one value of an axis.

    >>> import askac_core as askac
    >>> swept = askac.sweep("two-rooms", vary={"rho": [0.1, 1]}, seeds=3, episodes=20, jobs=1)
    >>> swept.axes
    {'agent': ['askac'], 'rho': [0.1, 1.0]}
    >>> mean, low, high, seeds = swept.estimate("total_steps", agent="askac", rho=1)
    >>> bool(low < mean < high), int(seeds)
    (True, 3)
    >>> swept.run(seed=2, rho=1)
    <Run of askac in two-rooms, 20 episodes>
    """

    def run(self, seed: int | None = None, **where: Any) -> RunResult:
        """Make one run again in full. It is refused if it differs from the stored one."""
        return RunResult.of(super().run(seed, **where))
