"""A log of transitions as a world, in which each outcome comes as often as it was logged."""

import re
import warnings
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.base import FAILURE, GOING, SUCCESS
from askac_core.worlds.keys import position_of
from askac_core.worlds.listed.columns import (
    NOT_UTF_8,
    column_name,
    decoded,
    fields_of,
    names_in,
    separator_of,
)
from askac_core.worlds.listed.listing import OUTCOME, Listing, check_counts
from askac_core.worlds.table import GOAL_REWARD, STEP_REWARD
from askac_core.worlds.text import HEAD_SIZE, MAX_REWARD, SPACES, Line, skipped_note

MAX_BYTES = 400_000_000

_FEW = 1000  # different values to expect; pandas would make room for as many as there are rows
_NEEDED = ("state", "action", "next_state")
_SMALL_NUMBER = re.compile(r"0|-?[1-9]\d{0,11}")
_SPELLINGS = {
    "state": ("state", "observation", "obs"),
    "action": ("action",),
    "next_state": ("nextstate", "nextobservation", "nextobs"),
    "reward": ("reward",),
    "terminated": ("terminated", "terminal", "done"),
    "truncated": ("truncated",),
    "success": ("success", "issuccess"),
}
_COLUMNS = {spelling: name for name, each in _SPELLINGS.items() for spelling in each}
_FLAGS = {"": False} | dict.fromkeys(("0", "0.0", "false", "no", "f", "n"), False)
_FLAGS |= dict.fromkeys(("1", "1.0", "true", "yes", "t", "y"), True)


def header_of(head: list[Line]) -> tuple[Line, str] | None:
    """Find the line that names a log's columns, and their separator. None if it is no log."""
    best, found = 0, None
    for line in head[:50]:
        separator = separator_of([line.text])
        names = list(map(column_name, fields_of(line.text, separator)))
        known = {_COLUMNS[name] for name in names if name in _COLUMNS}
        # The last two are refused for their missing columns, and not misread as a graph or a map.
        is_header = (
            (len(known) > 1 and known & set(_NEEDED))
            or (names[:1] == ["state"] and len(names) > 2 and all(map(str.isalpha, names)))
            or {"s", "a", "r"} <= set(names)
        )
        is_prose = separator == SPACES and 2 * len(known) < len(names)
        if is_header and not is_prose and len(known) + 1 > best:
            best, found = len(known) + 1, (line, separator)
    return found


def from_csv(log: bytes | Path, head: list[Line], encoding: str, positions: Any = None) -> Listing:
    """Read a log, of which `head` is the first lines. A path is read quicker than bytes."""
    import pandas as pd  # slow to import

    if (len(log) if isinstance(log, bytes) else log.stat().st_size) > MAX_BYTES:
        raise InputError(f"The log is larger than the limit of {MAX_BYTES // 10**6} MB.")
    header, separator = header_of(head) or (head[0], ",")
    fields = fields_of(header.text, separator)
    columns = _columns(fields)
    if header.number > 1:
        log, encoding = _with_blank_titles(log, header.number - 1), "utf-8"
    sample = [fields_of(line.text, separator) for line in head[header.number :]]

    def is_numbered(name: str) -> bool:
        """Whether to read a column as numbers: that is quicker, but 007 must stay as it is."""
        at = columns[name]
        return all(_SMALL_NUMBER.fullmatch(row[at]) for row in sample if len(row) > at)

    # One column more holds what follows a separator at the end of a line.
    spare = any(line.text.rstrip(" ").endswith(separator) for line in head[header.number - 1 :])
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # all is read as text below
            table = pd.read_csv(
                BytesIO(log) if isinstance(log, bytes) else log,
                compression=None,
                sep=r"\s+" if separator == SPACES else separator,
                encoding=encoding.replace("-sig", ""),
                skiprows=header.number,
                names=range(len(fields) + spare),
                index_col=False,
                dtype={columns[name]: object for name in _NEEDED if not is_numbered(name)},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=any(f'{separator} "' in line.text for line in head),  # slow
            )
    except UnicodeError:
        raise InputError(NOT_UTF_8) from None
    except (ValueError, pd.errors.ParserWarning) as error:
        raise InputError(f"The log cannot be read: {str(error).rpartition('error: ')[2]}") from None
    table.index += header.number + 1
    if spare and (extra := table[len(fields)].notna()).any():
        raise InputError(f"Line {extra.idxmax()} has more values than the header has names.")
    read = _Log({name: table[at] for name, at in columns.items()}, "Line")
    read.refuse_heading("next_state", fields[columns["next_state"]])
    listing = read.listing(positions)
    return replace(listing, notes=skipped_note(head[: header.number - 1]) + listing.notes)


def _with_blank_titles(log: bytes | Path, titles: int) -> bytes:
    """Empty the first lines of a log, and return it in UTF-8.

    pandas counts lines otherwise where a title has quotes or a page break, and would skip rows.
    """
    text = decoded(log if isinstance(log, bytes) else log.read_bytes())
    length = sum(map(len, text[:HEAD_SIZE].splitlines(keepends=True)[:titles]))
    return ("\n" * titles + text[length:]).encode()


def from_frame(frame: Any, positions: Any = None) -> Listing:
    """Read a log from a pandas DataFrame."""
    columns = _columns(list(map(str, frame.columns)))
    return _Log({name: frame.iloc[:, at] for name, at in columns.items()}, "Row").listing(positions)


def _columns(fields: list[str]) -> dict[str, int]:
    """Where each column that we use is. Of two spellings, the first in _SPELLINGS counts."""
    names, columns = list(map(column_name, fields)), {}
    for spelling, column in _COLUMNS.items():
        if names.count(spelling) > 1:
            raise InputError(f"The log has two columns called {column}.")
        if spelling in names and column not in columns:
            columns[column] = names.index(spelling)
    for column in _NEEDED:
        if column not in columns:
            raise InputError(
                f"The log has no {column} column. It needs state, action and next_state, and may "
                f"have reward and terminated; it has {', '.join(fields)[:200]}."
            )
    return columns


class _Log:
    """A log's columns. Each different value is parsed once, however often it comes."""

    def __init__(self, columns: dict[str, Any], row_word: str) -> None:
        self._row_word, self._index = row_word, columns["state"].index
        self._notes: list[str] = []
        self._texts: dict[str, list[str]] = {}
        self._tuples: dict[Hashable, Hashable] = {}  # a DataFrame's, by their texts
        self._columns: dict[str, NDArray[Any]] = {}  # places in `_texts`, or the rewards themselves
        for name, column in columns.items():
            if name == "reward" and column.dtype.kind in "if":
                self._columns[name] = column.to_numpy(float)
            else:
                self._columns[name], values = _factorised(column, name)
                self._texts[name] = [str(value).strip() for value in values]
                self._tuples |= {str(value): value for value in values if type(value) is tuple}
        if any("" in self._texts[name] for name in _NEEDED):
            self._drop_blank_rows()
        if not len(self._index):
            raise InputError("The log has no rows under its header.")

    def _drop_blank_rows(self) -> None:
        blank = [self._each(name, lambda text: text.strip("`") == "", bool) for name in _NEEDED]
        written = ~np.logical_and.reduce(blank)
        self._columns = {name: column[written] for name, column in self._columns.items()}
        self._index = self._index[written]
        for name, empty in zip(_NEEDED, blank, strict=True):
            self._refuse(name, empty[written], "is empty")

    def refuse_heading(self, name: str, heading: str) -> None:
        """Refuse a row that repeats the header, as where two logs were joined."""
        if heading in self._texts[name]:
            repeats = self._each(name, heading.__eq__, bool)
            self._refuse(name, repeats, "is {}, as in the header. Delete that line")

    def listing(self, positions: Any) -> Listing:
        states, (state, then) = self._numbered("state", "next_state")
        actions, (action,) = self._numbered("action")
        check_counts(len(states), len(actions))
        success, truncated = self._flags("success"), self._flags("truncated")
        ended = self._flags("terminated") if "terminated" in self._columns else success
        ending = ended * np.where(success, np.int8(SUCCESS), np.int8(FAILURE))
        shape = (len(states), len(actions), len(states), FAILURE + 1)
        keys = state.astype(np.int64)
        for size, column in zip(shape[1:], (action, then, ending), strict=True):
            keys *= size
            keys += column  # type: ignore[arg-type]
        outcomes = _counted(keys, shape, self._rewards())
        listing = Listing(
            states=states,
            actions=[f"action {name}" if isinstance(name, int) else str(name) for name in actions],
            outcomes=outcomes,
            starts=_starts(state, then, ended | truncated),
            positions=None if positions is None else [position_of(positions, s) for s in states],
            notes=[
                f"Its {len(state):,} rows hold {len(outcomes):,} different moves.",
                *self._notes,
            ],
        )
        if not ended.any() and "reward" not in self._columns:
            return listing.with_farthest_goal()
        return _with_goals_and_rewards(
            listing, "reward" in self._columns, "success" in self._columns
        )

    def _each(self, name: str, parse: Any, kind: type) -> NDArray[Any]:
        return np.array(list(map(parse, self._texts[name])), kind)[self._columns[name]]

    def _refuse(self, name: str, wrong: NDArray[np.bool_], cause: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            value = self._columns[name][row]
            text = (
                self._texts[name][value] if name in self._texts else str(value).replace("nan", "")
            )
            cause = cause.format(repr(text[:40]))
            raise InputError(f"{self._row_word} {self._index[row]}: {name} {cause}.")

    def _numbered(self, *columns: str) -> tuple[list[Hashable], list[NDArray[np.int32]]]:
        """The names in these columns, in order, and the number of each row's."""
        texts = dict.fromkeys(chain.from_iterable(self._texts[name] for name in columns))
        names, notes = names_in(text for text in texts if text.strip("`"))
        self._notes += notes
        ordered: list[Any] = sorted(set(names.values()))
        number = {name: index for index, name in enumerate(ordered)}
        by_text = defaultdict(int, {text: number[name] for text, name in names.items()})
        kept = [self._tuples.get(name, name) for name in ordered]
        return kept, [self._each(name, by_text.__getitem__, np.int32) for name in columns]

    def _flags(self, name: str) -> NDArray[np.bool_]:
        if name not in self._columns:
            return np.zeros(len(self._index), bool)
        flags = self._each(name, lambda text: _FLAGS.get(text.lower(), -1), np.int8)
        self._refuse(name, flags < 0, "must be true or false, not {}")
        return flags > 0

    def _rewards(self) -> NDArray[np.float64] | None:
        if "reward" not in self._columns:
            return None
        is_text = "reward" in self._texts
        rewards = self._each("reward", _number, float) if is_text else self._columns["reward"]
        self._refuse("reward", ~(np.abs(rewards) <= MAX_REWARD), "must be a plain number, not {}")
        return rewards


def _factorised(column: Any, name: str) -> tuple[NDArray[Any], list[Any]]:
    """The place of each row's value among the different values of a column, and those values."""
    import pandas as pd

    if column.dtype == bool:
        return column.to_numpy().view(np.int8), ["false", "true"]
    numbers = column.to_numpy()
    if numbers.dtype.kind == "i" and len(numbers) and 0 <= numbers.min() <= numbers.max() < 2**20:
        seen = np.bincount(numbers) > 0  # quicker than hashing
        places = np.cumsum(seen, dtype=np.int32) - 1
        return numbers if seen.all() else places[numbers], seen.nonzero()[0].tolist()
    try:
        places, values = pd.factorize(numbers, size_hint=_FEW)
    except TypeError as error:
        raise InputError(f"The {name} column cannot be hashed: {error}.") from None
    has_gaps = len(places) and places.min() < 0  # they have the place -1, which is the last
    return places, values.tolist() + [""] * bool(has_gaps)


def _number(text: str) -> float:
    """Read a reward: NaN if it is no number, or is like 1,000, which could be a thousand or one."""
    whole, comma, fraction = text.replace("−", "-").partition(",")
    if comma and len(fraction) == 3 and whole.lstrip("+-") != "0":
        return np.nan
    try:
        return float(f"{whole}.{fraction}" if comma else whole)
    except ValueError:
        return np.nan


def _counted(keys: NDArray[Any], shape: tuple[int, ...], rewards: Any) -> NDArray[Any]:
    """An OUTCOME row for each different key, with its count and its mean reward."""
    import pandas as pd

    rows, distinct = pd.factorize(keys, size_hint=_FEW)
    check_counts(shape[0], shape[1], len(distinct))
    outcomes = np.zeros(len(distinct), OUTCOME)
    names = ("state", "action", "next_state", "ending")
    for name, column in zip(names, np.unravel_index(distinct, shape), strict=True):
        outcomes[name] = column
    outcomes["count"] = np.bincount(rows)
    if rewards is not None:
        outcomes["reward"] = (np.bincount(rows, rewards) / outcomes["count"]).round(9)
    return outcomes[distinct.argsort()]


def _starts(state: NDArray[Any], then: NDArray[Any], ended: NDArray[np.bool_]) -> list[int]:
    """Where the log's episodes begin; the first row's state alone, if its rows are in no order."""
    breaks = state[1:] != then[:-1]
    is_in_order = 10 * (breaks & ~ended[:-1]).sum() <= len(breaks)
    later = state[1:][breaks | ended[:-1]] if is_in_order else state[:0]
    return list(dict.fromkeys([int(state[0]), *np.unique(later).tolist()]))


def _with_goals_and_rewards(listing: Listing, has_rewards: bool, has_success: bool) -> Listing:
    """Decide the goals and rewards. Without a success column, the endings that pay most win."""
    outcomes = listing.outcomes
    rewards, ended = outcomes["reward"], outcomes["ending"] != GOING
    usual = float(np.median(rewards[~ended])) if has_rewards and not ended.all() else 0.0
    known, notes = True, []
    if not has_success:
        best = rewards[ended].max(initial=-np.inf)
        won = ended & (rewards == best) & (best >= usual)
        outcomes["ending"][won] = SUCCESS
        known = won.any() and (best > usual or len(set(outcomes["next_state"][won])) == 1)
        notes = [
            "An episode is a success if it has the ending that pays most."
            if known
            else "Success is unknown. Set a goal, or add a success column."
        ]
    if has_rewards:
        scale = float(np.abs(rewards).max()) or 1.0
        step_reward = usual if usual < 0 else -scale / GOAL_REWARD
        listing = replace(listing, step_reward=step_reward, defaults={"reward_scale": scale})
    else:
        endings = [outcomes["ending"] == SUCCESS, ended]
        outcomes["reward"] = np.select(endings, [GOAL_REWARD, -GOAL_REWARD], STEP_REWARD)
    return replace(listing, knows_success=bool(known), notes=listing.notes + notes)
