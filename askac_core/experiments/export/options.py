"""What can be exported, and the choices that each export takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from askac_core.errors import InputError, one_of
from askac_core.experiments.lists import joined_values, split_values

MOST_PANELS, _MOST_SKILLS = 12, 48
PICTURES = ("pdf", "svg", "png")

_WITH_DATA = (*PICTURES, "csv")
_MOMENT = ("episode", "step")
_ONE_RUN = ("where", "seed")  # pick it out of a sweep
_SHEET = ("width", "caption")
_LINES = (*_SHEET, "where", "label", "columns")
_OF_RUNS = (*_SHEET, *_MOMENT, *_ONE_RUN, "label")


@dataclass(frozen=True)
class FigureKind:
    """What a figure is called, and the formats and options that it takes."""

    label: str
    formats: tuple[str, ...]
    options: tuple[str, ...]
    compares: bool = True  # it can show several runs
    needs_sweep: bool = False


_MAP = _WITH_DATA, (*_OF_RUNS, "episodes", "preview")
KINDS = {
    "graph": FigureKind("Graph", (*_WITH_DATA, "graphml"), (*_MAP[1], "rhos", "edges")),
    "entropy": FigureKind("Entropy map", *_MAP),
    "value": FigureKind("Value map", *_MAP),
    "visits": FigureKind("Visits map", *_MAP),
    "tree": FigureKind("Coupling tree", _WITH_DATA, (*_OF_RUNS, "coupling")),
    "dendrogram": FigureKind("Dendrogram", _WITH_DATA, _OF_RUNS),
    "curves": FigureKind("Learning curves", _WITH_DATA, (*_LINES, "by", "smooth")),
    "transfer": FigureKind("Transfer", _WITH_DATA, _LINES),
    "tests": FigureKind("Test episodes", _WITH_DATA, _LINES),
    "skills": FigureKind(
        "Skills", _WITH_DATA, (*_SHEET, *_MOMENT, *_ONE_RUN, "only"), compares=False
    ),
    "why": FigureKind(
        "Why this coupling?", PICTURES, (*_SHEET, *_ONE_RUN, "coupling"), compares=False
    ),
    "robustness": FigureKind(
        "Robustness curves", _WITH_DATA, (*_SHEET, "where", "metrics", "x"), False, True
    ),
    "convergence": FigureKind("Convergence", _WITH_DATA, (*_SHEET, "where"), False, True),
    "heatmap": FigureKind(
        "Heat map", _WITH_DATA, (*_SHEET, "where", "metrics", "x", "y"), False, True
    ),
    "table": FigureKind(
        "Table", ("csv", "tex"), ("caption", "where", "label", "metrics", "baseline")
    ),
    "runs": FigureKind(
        "Table of runs", ("csv", "tex"), ("caption", "where", "metrics"), False, True
    ),
    "methods": FigureKind("Methods and references", ("txt", "tex", "bib"), (), False, True),
    "animation": FigureKind("Animation", ("gif",), (*_ONE_RUN, "width", "frames"), compares=False),
    "replay": FigureKind("Replay page", ("html",), (*_ONE_RUN, "label")),
    "events": FigureKind("Event log", ("jsonl",), _ONE_RUN, compares=False),
}


def _split(values: Any) -> Any:
    if isinstance(values, str):
        return split_values(values)
    return [values] if isinstance(values, int | float) else list(values)


def _previewed(values: Any) -> Any:
    """Read "ρ = 0.3, threshold = 1" as well as a dict."""
    if isinstance(values, str):
        values = dict(part.split("=") for part in re.split(r"(?<=\d)[\s,;]+(?=\D+=)", values))
    names = ("rho" if name.strip() in ("ρ", "rho") else name.strip() for name in values)
    names = ("entropy_threshold" if name.endswith("threshold") else name for name in names)
    return dict(zip(names, values.values(), strict=True))


def _unambiguous(number: Any) -> Any:
    """Refuse true and 1.000, both of which pydantic would read as 1."""
    if isinstance(number, bool) or (isinstance(number, str) and "." in number):
        raise ValueError(number)
    return number


def _option(default: Any, takes: str, **limits: Any) -> Any:
    return Field(default, description=takes, **limits)


_Listed = BeforeValidator(_split)
_Lower = BeforeValidator(lambda value: str(value).strip().lower())
_Texts = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Previewed = dict[Literal["rho", "entropy_threshold"], float]
_OptionId = Annotated[
    int, BeforeValidator(lambda name: str(name).strip().lower().removeprefix("o"))
]
_Whole = Annotated[int, BeforeValidator(_unambiguous)]
_Count = Annotated[_Whole, Field(ge=1)]
_Rho = Annotated[float, Field(gt=0, le=100)]


class FigureOptions(BaseModel):
    """The choices for one figure. Each description ends the sentence "… must be"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: Annotated[Literal["one", "two"] | None, _Lower] = _option(None, "one or two (columns)")
    caption: bool = _option(True, "true or false")
    episode: _Count | None = _option(None, "an episode, counted from 1")
    step: _Whole | None = _option(None, "a number of actions since the run began", ge=0)
    episodes: Annotated[list[_Count], _Listed] = _option(
        [], f"up to {MOST_PANELS} episodes, such as 1,5,200", max_length=MOST_PANELS
    )
    rhos: Annotated[list[_Rho], _Listed] = _option(
        [], f"up to {MOST_PANELS} numbers above 0 and at most 100", max_length=MOST_PANELS
    )
    preview: Annotated[_Previewed, BeforeValidator(_previewed)] = _option(
        {}, "like rho=0.5,threshold=1"
    )
    edges: Annotated[Literal["weight", "transition", "distance"], _Lower] = _option(
        "weight", "weight, transition or distance"
    )
    coupling: _OptionId | None = _option(None, "the name of a complex, such as o12")
    only: Annotated[list[_OptionId], _Listed] = _option(
        [], f"up to {_MOST_SKILLS} options, such as o3,o12", max_length=_MOST_SKILLS
    )
    columns: Annotated[list[str], _Listed] = _option([], "names, such as steps,decisions")
    by: Annotated[Literal["episode", "steps"] | None, _Lower] = _option(None, "episode or steps")
    smooth: _Count | None = _option(None, "a number of episodes, at least 1")
    metrics: Annotated[list[str], _Listed] = _option([], "names, such as final_decisions")
    x: str | None = _option(None, "a varied parameter")
    y: str | None = _option(None, "a varied parameter")
    # As it was typed, until `selection.resolved` has read it with the sweep at hand.
    where: Annotated[dict[str, Any] | list[str], _Texts] = _option({}, "like rho=0.5")
    seed: _Whole | None = _option(None, "one of the sweep's seeds")
    baseline: str | None = _option(None, "one of the sweep's agents or methods")
    label: list[str] = _option([], "a list with a name for each run")
    frames: _Whole = _option(60, "a whole number from 2 to 300", ge=2, le=300)

    @classmethod
    def checked(cls, figure: str, values: Mapping[str, Any]) -> "FigureOptions":
        """Check the options of a figure. Values may be text. None is no choice."""
        kind = KINDS[one_of("figure", figure, KINDS)]
        given = {name: value for name, value in values.items() if value is not None}
        for name in given.keys() - set(kind.options):
            raise InputError(f"{figure} has no option {name}. It has {', '.join(kind.options)}.")
        try:
            options = cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]), first.get("ctx", {}).get("error")
            if isinstance(cause, InputError):
                raise InputError(f"{name}: {cause}") from None
            takes = cls.model_fields[name].description
            raise InputError(f"{name} must be {takes}, not {given[name]!r}.") from None
        for rivals in (("episode", "step", "episodes"), ("episodes", "rhos"), ("rhos", "preview")):
            if len(chosen := [name for name in rivals if name in options.choices]) > 1:
                raise InputError(f"Give {' or '.join(chosen)}, not both.")
        return options

    @property
    def held(self) -> dict[str, Any]:
        """The value at which `where` holds each axis."""
        assert isinstance(self.where, dict)
        return self.where

    @property
    def choices(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    @property
    def flags(self) -> list[str]:
        """The same choices on the command line."""
        words = []
        for name, value in self.choices.items():
            if name == "caption":
                words.append("--no-caption")
            elif name == "where":
                words += [f"--where={key}={at}" for key, at in value.items()]
            elif name == "preview":
                words.append(f"--preview={','.join(f'{key}={at}' for key, at in value.items())}")
            elif name == "label":
                words += [f"--label={label}" for label in value]
            else:
                words.append(
                    f"--{name}={joined_values(value) if isinstance(value, list) else value}"
                )
        return words
