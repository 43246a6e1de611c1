"""Q(λ) with replay: all that the agents with skills do before they have any."""

from askac_core.agents.continuous.acting import RUN, ReplayLearner
from askac_core.agents.continuous.agent import ContinuousAgent
from askac_core.agents.continuous.features import Weights
from askac_core.agents.continuous.learning import ACTION_HEAD, TUNED, TUNING, Heads
from askac_core.agents.continuous.replay import Replay
from askac_core.agents.continuous.skillset import Skillset
from askac_core.compiled import (
    NONE,
    Arrays,
    new_record,
    prefixed,
    restored_record,
    saved,
    section,
)
from askac_core.params import Params
from askac_core.record.events import Event
from askac_core.record.snapshot import Moment
from askac_core.skills.coupling import new_rule
from askac_core.worlds.base import ContinuousWorld


class ReplayAgent(ContinuousAgent):
    def __init__(self, world: ContinuousWorld, params: Params) -> None:
        super().__init__(world, params)
        self.replay = Replay.empty(params.replay_capacity, len(world.low))
        self.skillset = Skillset(self.cells, self.encoder.features.size, self.actions)
        self.repertoire = self.skillset.repertoire
        self.run = new_record(RUN, option=NONE, next_position=NONE)
        self._tune()

    def _tune(self) -> None:
        self._tuning = new_record(TUNING, **{name: getattr(self.params, name) for name in TUNED})
        self.rule = new_rule(self.params, enabled=False)

    @property
    def arrays(self) -> ReplayLearner:
        skills = self.skillset
        heads = Heads(skills.weights, skills.targets, skills.roles, skills.returns, self._tuning)
        return ReplayLearner(
            self.encoder, self.replay, self.repertoire.table, heads, self.run, self.rule
        )

    @property
    def action_weights(self) -> Weights:
        return self.skillset.weights[ACTION_HEAD]

    def retune(self, params: Params, now: Moment) -> list[Event]:
        events = super().retune(params, now)
        self._tune()
        return events

    def save(self) -> Arrays:
        own = {"run": self.run, **saved(self.replay.filled(), "replay.")}
        return super().save() | own | prefixed(self.skillset.save(), "skills.")

    def load(self, arrays: Arrays) -> None:
        super().load(arrays)
        self.run = restored_record(arrays["run"], RUN)
        self.replay.fill(section(arrays, "replay."))
        self.skillset.load(section(arrays, "skills."))
