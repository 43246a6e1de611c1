"""A number for each state, as colours with a scale."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.figures.palette import RAMPS
from askac_core.figures.words import number, short_number

LEVELS = 64
NO_VALUE = LEVELS  # the level of a state with no skill, drawn in the theme's "no_value"
LAYERS = {"entropy": "Entropy", "value": "Value", "visits": "Visits"}


@dataclass(frozen=True)
class ColourScale:
    """A colour bar, ready for JSON through `dataclasses.asdict`.

    Places along the bar go from 0 to 1.
    """

    label: str
    stops: tuple[str, ...]
    ticks: list[tuple[float, str]]
    mark: tuple[float, str] | None = None  # the threshold
    no_value: str = ""  # what NO_VALUE means


def layer(
    name: str, nodes: NDArray[Any], threshold: float | None = None, criterion: str = "entropy"
) -> tuple[NDArray[np.uint8], ColourScale]:
    """For each node, an index into `ramp(name, LEVELS)` or NO_VALUE; and the colour bar.

    The ends of a scale are round numbers, so that it seldom moves while a run goes on.
    """
    values = nodes[name].astype(np.float64)
    known = np.isfinite(values)
    # Nothing follows a goal, so its value is 0, which would flatten the scale of all the others.
    scaled = values[known & ~(nodes["goal"] & (name == "value"))]
    least, most = (scaled.min(), scaled.max()) if len(scaled) else (0.0, 0.0)
    if name == "visits":
        values = np.log10(np.maximum(values, 1))
        ticks = list(map(float, range(max(math.ceil(values.max(initial=0)), 1) + 1)))
        words = [short_number(10**tick) for tick in ticks]
    else:
        if name == "entropy":
            least, most = 0.0, max(most, 1.0, 1.1 * (threshold or 0))
        ticks = round_ticks(least, most)
        words = [number(tick) for tick in ticks]

    def place(value: Any) -> Any:
        return (value - ticks[0]) / (ticks[-1] - ticks[0])

    known &= (place(values) >= 0) & (place(values) <= 1) | ~nodes["goal"]
    levels = np.where(known, np.clip(place(values) * LEVELS, 0, LEVELS - 1), NO_VALUE)
    is_entropy = name == "entropy"
    return levels.astype(np.uint8), ColourScale(
        LAYERS[name],
        RAMPS[name],
        list(zip(map(place, ticks), words, strict=True)),
        (place(threshold), f"threshold {threshold:g}")
        if is_entropy and threshold is not None
        else None,
        ("no skill" if criterion == "entropy" else "not measured") if is_entropy else "",
    )


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round numbers, evenly spaced, that span a range in about `most` steps or fewer."""
    high = high if high > low else low + max(abs(low), 1)
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * most >= high - low)
    return [tick * step for tick in range(math.floor(low / step), math.ceil(high / step) + 1)]
