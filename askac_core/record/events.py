"""Things that happen now and then. Ended episodes and seen edges are rows in a `History`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

# What a criterion shows for its verdict. A number or a text is a fact. A dict of equally long
# lists is a table, whose columns "option", "first" and "second" hold option ids. A table named
# "pairs", with the columns "first", "second" and "p", is the joint distribution.
Evidence = dict[str, Any]


class _Event(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    step: int  # actions since the run began
    episode: int  # counted from 1


class CommunitiesChanged(_Event):
    kind: Literal["communities"] = "communities"
    communities: int
    modularity: float
    moved: int  # states whose community is new
    states: list[int] = Field([], repr=False)  # those states; format 1 did not store them
    labels: list[int] = Field([], repr=False)  # the new community of each


class SkillsChanged(_Event):
    kind: Literal["skills"] = "skills"
    made: list[int]  # option ids
    dropped: list[int]
    dropped_complexes: list[int]


class Coupled(_Event):
    kind: Literal["coupling"] = "coupling"
    state: int
    first: int
    second: int
    complex: int
    skills: list[int]  # the complex, flattened
    value: float  # its Q at `state`
    first_initiation: list[int]
    second_initiation: list[int]
    initiation: list[int]  # Eq. 9
    criterion: str
    reason: str
    evidence: Evidence


class ParamsChanged(_Event):
    kind: Literal["params"] = "params"
    changes: dict[str, Any]


class WorldChanged(_Event):
    kind: Literal["world"] = "world"
    source: dict[str, Any]  # a WorldSource
    new_task: bool = False  # the start or the goal has moved, and the agent is told so
    optimal_steps: float | None = None  # in the edited world; None where that was not recorded


class TaskBegan(_Event):
    kind: Literal["task"] = "task"
    task: int  # counted from 1
    start: int  # -1 where there are several
    goal: int
    optimal_steps: float


class Tested(_Event):
    """A greedy episode, which a copy of the agent ran at this step."""

    kind: Literal["test"] = "test"
    steps: int
    decisions: int
    reward: float
    success: bool


# What the user did to a run. With the recipe, these are enough to make it again.
Intervention = ParamsChanged | WorldChanged
Event = CommunitiesChanged | SkillsChanged | Coupled | TaskBegan | Tested | Intervention

EVENTS: TypeAdapter[list[Event]] = TypeAdapter(list[Annotated[Event, Field(discriminator="kind")]])
