"""The flags of `askac export`. Values stay text, so that errors are worded as in Python."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter


@Parameter(name="*", group="Figure options")
@dataclass(frozen=True)
class ExportFlags:
    """
    Parameters
    ----------
    width
        In columns, one (84 mm) or two (174 mm).
    caption
        Whether small print names the world and the parameters.
    episode
        Draw the end of this episode, not of the run.
    step
        Draw the moment after this many actions.
    episodes
        A strip of maps, such as 1,5,200.
    rhos
        A strip of the graph divided at each ρ, such as 0.05,0.5,1.
    preview
        A map as Live previews other values, such as rho=0.3,threshold=1.
    edges
        Which edges of a connectivity graph to draw: weight, transition or distance.
    coupling
        The complex to explain or to show in a tree, such as o12.
    only
        The skills to draw, such as o3,o12. By default, the most used.
    columns
        Curves to draw, from steps, decisions, skills, reward, success and training_steps.
    by
        Draw curves by episode or by steps.
    smooth
        Episodes in the moving mean; 1 for none.
    metrics
        Such as final_steps,final_decisions.
    x
        The parameter across a heat map or robustness chart.
    y
        The parameter up a heat map, or seed.
    where
        Hold an axis of a sweep, such as rho=0.5 or agent=aska. May be repeated.
    seed
        Which of a sweep's runs to draw.
    baseline
        Tabulate differences from this agent or method.
    label
        A name for each run, in order. May be repeated.
    frames
        The most frames in an animation.
    """

    width: str | None = None
    caption: Annotated[bool | None, Parameter(negative="--no-caption")] = None
    episode: str | None = None
    step: str | None = None
    episodes: str | None = None
    rhos: str | None = None
    preview: str | None = None
    edges: str | None = None
    coupling: str | None = None
    only: str | None = None
    columns: str | None = None
    by: str | None = None
    smooth: str | None = None
    metrics: str | None = None
    x: str | None = None
    y: str | None = None
    where: list[str] | None = None
    seed: str | None = None
    baseline: str | None = None
    label: list[str] | None = None
    frames: str | None = None
