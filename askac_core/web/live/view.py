"""What a page says with each request: how it looks at its session, and what it wants done."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from askac_core.session.session import Unit


class TabView(BaseModel):
    """How one tab looks at its session. It changes nothing in the session."""

    # "none" shows the communities, and None whatever suits the run.
    layer: Literal["none", "entropy", "value", "visits", "skills"] | None = None
    skills_page: int = Field(0, ge=0)
    edges: Literal["weight", "transition", "distance"] = "weight"
    tree: Literal["structure", "dendrogram"] = "structure"
    tree_top: int = Field(0, ge=0, le=10_000)  # the least height of its axis, to compare trees
    unit: Unit = "action"
    tables: Literal["short", "whole"] = "short"
    tool: Literal["inspect", "wall", "goal"] = "inspect"
    # A coupling goes by the complex that it made.
    chosen: str = Field("", pattern=r"^((state|option|coupling):\d{1,7})?$")
    stopped_on: int = -1  # the complex at whose coupling the run stands; see `show_coupling`
    menu_of: str = ""  # the world for which the menu of worlds was last sent
    # Previews, as they were typed. They are checked like any other parameter.
    rho: str = ""
    entropy_threshold: str = ""
    window: tuple[float, float, float, float] | None = None  # two corners, once zoomed or panned

    @property
    def previews(self) -> dict[str, str]:
        typed = {"rho": self.rho, "entropy_threshold": self.entropy_threshold}
        return {name: text for name, text in typed.items() if text}


class Action(BaseModel):
    name: str
    value: Any = None
    view: TabView | None = None  # as it was when the command was given, which may be a while ago


class FrameRequest(BaseModel):
    view: TabView = TabView()
    commands: list[Action] = []
    have: dict[str, int] = {}  # the key of each part that is painted
    version: str | None = None  # of the last frame; nothing is sent until there is a newer one
    slow_parts: bool = True  # a paused session sends them anyway
    whole_page: bool = True  # or only a map and a tree, as in a comparison
