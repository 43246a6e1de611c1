"""Every colour on screen and in print."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Okabe and Ito's seven, then three that stay apart from those under each kind of colour blindness.
CATEGORIES = (
    *("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#f0e442", "#d55e00"),
    *("#9c78fc", "#a8cc9c", "#9c3c24"),
)
NO_COMMUNITY = len(CATEGORIES)
COMMUNITY_COLOURS = (*CATEGORIES, "#9aa1ab")

# Plasma, viridis and cividis, without the darkest end, which a dark page would swallow.
RAMPS = {
    "entropy": ("#5538cc", "#8a2bb5", "#b62f8e", "#d6556d", "#ee7b51", "#fca934", "#f7e425"),
    "value": ("#482475", "#3b528b", "#2a788e", "#1e9c89", "#44bf70", "#9bd93c", "#fde725"),
    "visits": ("#163770", "#47516c", "#696b71", "#8b8778", "#afa471", "#d7c45c", "#fee838"),
    "probability": ("#eef5fb", "#9ecae9", "#3c93cc", "#0b4f86"),
}

# By role. The kinds of grid cell and the shapes of a backdrop name these.
THEMES = {
    "light": {
        "paper": "#ffffff",
        "ink": "#1c2330",
        "muted": "#667085",
        "rule": "#e4e7ec",
        "edge": "#aab1bd",
        "floor": "#f5f6f8",
        "wall": "#5b6472",
        "start": "#b9d7f5",
        "goal": "#8fdcae",
        "target": "#0f9d58",
        "lava": "#f6b08c",
        "hole": "#1c2330",
        "no_value": "#d3d7de",
        "subgoal": "#1c2330",
        "agent": "#e11d48",
        "highlight": "#2563eb",
    },
    "dark": {
        "paper": "#12161d",
        "ink": "#e8ebf0",
        "muted": "#98a2b3",
        "rule": "#2a313d",
        "edge": "#566072",
        "floor": "#1a202a",
        "wall": "#485264",
        "start": "#27507d",
        "goal": "#1f7a4d",
        "target": "#34d989",
        "lava": "#8c4420",
        "hole": "#000000",
        "no_value": "#3d4554",
        "subgoal": "#ffffff",
        "agent": "#ff5c7c",
        "highlight": "#7cb0ff",
    },
}
DROPPED_OPACITY = 0.25

# No yellow and no pale green: a thin line of either is lost on white.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#9c78fc", "#56b4e9", "#9c3c24")
DASHES = ("solid", "dash", "dot", "dashdot")
# Agents that share a place in SERIES never run in the same kind of world.
_AGENT_PLACES = {
    **{"askac": 0, "aska": 1, "askac-plus": 2, "q-learning": 3, "prioritized-sweeping": 4},
    **{"options": 5, "bc": 6, "scc": 7, "mmsc": 8},
    **{"sarsa": 3, "replay-q": 4, "skill-chaining": 5, "gsl": 6},
}


class Stroke(NamedTuple):
    """The colour and the dashes of a line."""

    colour: str
    dash: str = "solid"  # by plotly's names


def stroke(place: int) -> Stroke:
    """Give the stroke of a chart's line by its place. Dashes begin when the colours run out."""
    lap, colour = divmod(place, len(SERIES))
    return Stroke(SERIES[colour], DASHES[lap % len(DASHES)])


def agent_stroke(agent: str) -> Stroke:
    """Give the stroke that an agent has in every chart."""
    return stroke(_AGENT_PLACES.get(agent, max(_AGENT_PLACES.values()) + 1))


def rgb(colours: tuple[str, ...] | list[str]) -> NDArray[np.uint8]:
    """A row of red, green and blue for each colour."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def ramp(name: str, count: int) -> list[str]:
    """Colours evenly spaced along one of RAMPS."""
    stops = rgb(RAMPS[name])
    along = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(along, np.arange(len(stops)), channel) for channel in stops.T]
    return [f"#{row.tobytes().hex()}" for row in np.column_stack(channels).round().astype(np.uint8)]
