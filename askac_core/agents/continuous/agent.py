"""The Python half of an agent in a continuous world, as far as it needs no skills."""

from abc import abstractmethod

import numpy as np

from askac_core.agents.base import Agent
from askac_core.agents.continuous.encoder import STATUS, TUNED, Encoder
from askac_core.agents.continuous.features import Weights, estimate_all, new_features
from askac_core.compiled import NONE, Arrays, Floats, Ints, Records, new_record, restored, saved
from askac_core.compiled.random import new_generator
from askac_core.errors import InputError
from askac_core.graphs.aggregation import Aggregation
from askac_core.graphs.connectivity import connectivity_graph
from askac_core.graphs.transitions import FULL, TransitionGraph
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import NODE, Moment
from askac_core.worlds.base import ContinuousWorld

_NOT_SAVED = ("features", "values")  # these hold only constants and scratch


class ContinuousAgent(Agent):
    """An agent with linear features. It describes a cell by its last observation there."""

    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        self.params = params
        self.actions = len(world.actions)
        self.cells = params.fineness**2
        self.encoder = Encoder(
            Aggregation.over(world.low, world.high, params.fineness),
            TransitionGraph.empty(self.cells, self.actions),
            new_features(params, len(world.low)),
            np.zeros(self.actions),
            new_record(STATUS),
            new_generator(params.seed, "agent"),
        )
        self._tune_encoder()

    @property
    @abstractmethod
    def action_weights(self) -> Weights:
        """The weights of the policy that uses no skills."""

    @property
    def graph(self) -> TransitionGraph:
        return self.encoder.graph

    @property
    def state(self) -> int:
        return int(self.encoder.status["cell"])

    def _tune_encoder(self) -> None:
        for name in TUNED:
            self.encoder.status[name] = getattr(self.params, name)

    def attend(self, now: Moment, episode_ended: bool) -> list[Event]:
        if self.encoder.status["news"] & FULL:
            self.encoder = self.encoder._replace(graph=self.graph.with_room())
        return []

    def retune(self, params: Params, now: Moment) -> list[Event]:
        self.params = params
        self._tune_encoder()
        return []

    def notice_change(self) -> None:
        raise InputError("A continuous world cannot change during a run.")

    def _lasting_encoder(self) -> Encoder:
        return self.encoder._replace(**dict.fromkeys(_NOT_SAVED))  # type: ignore[arg-type]

    def save(self) -> Arrays:
        return saved(self._lasting_encoder())

    def load(self, arrays: Arrays) -> None:
        kept = {name: getattr(self.encoder, name) for name in _NOT_SAVED}
        self.encoder = restored(self._lasting_encoder(), arrays)._replace(**kept)

    def estimates(self, weights: Weights, cells: Ints | list[int]) -> Floats:
        """Estimated values, with a row for each cell and the columns of the weights."""
        result = np.empty((len(cells), weights.shape[1]))
        estimate_all(self.encoder.features, weights, self.encoder.grid.latest[cells], result)
        return result

    def values(self) -> Floats:
        """The value of the best choice, by cell."""
        values, cells = np.zeros(self.cells), self.graph.visited()
        values[cells] = self.estimates(self.action_weights, cells)[:, : self.actions].max(axis=1)
        return values

    def nodes(self) -> Records:
        cells = self.graph.visited()
        nodes = np.zeros(len(cells), NODE)
        nodes["state"], nodes["community"], nodes["entropy"] = cells, NONE, np.nan
        nodes["x"], nodes["y"] = self.encoder.grid.centres(cells).T
        nodes["value"] = self.values()[cells]
        nodes["visits"] = self.graph.places["visits"][cells]
        nodes["goal"] = self.graph.places["goal"][cells]
        return nodes

    def edges(self) -> Records:
        return connectivity_graph(self.graph.transitions(), self.params)

    def facts(self) -> dict[str, float]:
        return {"training_steps": 0, **self.encoder.grid.measures()}

    def action_values(self, state: int) -> list[float]:
        if not self.encoder.grid.visited[state]:
            return [0.0] * self.actions
        return self.estimates(self.action_weights, [state])[0, : self.actions].tolist()


def packed(weights: Weights, name: str) -> Arrays:
    """Weights for a checkpoint, without the many that are 0 since their place was not reached."""
    used = weights.view(np.int32) != 0
    shape, bits = np.array(weights.shape), np.packbits(used)
    return {f"{name}.shape": shape, f"{name}.used": bits, name: weights[used]}


def unpacked(arrays: Arrays, name: str) -> Weights:
    weights = np.zeros(arrays[f"{name}.shape"], np.float32)
    used = np.unpackbits(arrays[f"{name}.used"], count=weights.size).view(bool)
    weights.reshape(-1)[used] = arrays[name]
    return weights
