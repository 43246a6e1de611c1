import numpy as np
import pytest

from askac_core.record.snapshot import Moment
from askac_core.skills.interfaces import Subgoals
from askac_core.skills.repertoire import Repertoire

NOW = Moment(step=5, episode=20, episode_step=0, decisions=0, reward=0.0)
STATES = 12


class Bench:
    """A repertoire that is filled by hand. Skills are given, and named, by their subgoals."""

    now = NOW

    def __init__(self, initiation_sets, goal=None):
        self.repertoire, self.goal = Repertoire(STATES), goal
        self.set_skills(initiation_sets)

    def set_skills(self, initiation_sets, fresh_q=0.0):
        skills, fresh = Subgoals.of(initiation_sets), np.full(STATES, fresh_q)
        at_goal = skills.states == self.goal
        return self.repertoire.set_skills(skills.states, skills, at_goal, fresh, NOW)

    def to(self, subgoal):
        options = self.repertoire.table.options
        skills = options["alive"] & (options["size"] == 1)
        return np.flatnonzero(skills & (options["subgoal"] == subgoal)).item()

    def set_q(self, option, state, q):
        entries = self.repertoire.entries_of(option)
        entries["q"][entries["state"] == state] = q
        self.repertoire.table.clear_boltzmann_cache()

    def join(self, first, second):
        return self.repertoire.add_complex(first, second, NOW)


@pytest.fixture(scope="session")
def bench():
    return Bench
