"""Graphs as worlds: from networkx, GraphML or an edge list. Action i takes a node's i-th edge."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.errors import InputError
from askac_core.worlds.keys import label_of, position_of
from askac_core.worlds.listed.columns import column_name, fields_of, names_in, separator_of
from askac_core.worlds.listed.listing import MAX_OUTCOMES, OUTCOME, Listing, check_counts
from askac_core.worlds.table import links_between, steps_from
from askac_core.worlds.text import NUMBER, Line, skipped_note

_HEADERS = (("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"))
# These may be nodes as well, so they are a header only where no edge has either name.
_LIKELY_HEADER = re.compile(
    r"parent child|child parent|head tail|tail head|origin destination|source destination|"
    r"start end|u v|i j|from(.+) to\1|source(.+) target\2|(.+)1 \3[2]|(.{3,})a \4b"
)
_COMMENT = ("#", "%", "//", "```", "sep=")
_DIRECTED = re.compile(r"\W*directed\b.*", re.IGNORECASE)
_MAP_SYMBOL = re.compile(r"[#.\-@wxsg]*|[01lhfa]|wall|floor|start|goal|lava|hole", re.IGNORECASE)
_HEAD_LINES = 300
_WEIGHTS = "Weights are ignored: every edge is one step."
_READ_AS_EDGE = (
    "Line {} is read as an edge, though no other edge has its names. If it is a header, write "
    "source and target there."
)
_READ_AS_TITLE = (
    "Line {} is read as a title, since it is unlike the edges. If it is an edge, put a header with "
    "source and target above it."
)
Row = tuple[Line, list[str]]  # a line and its fields


def from_networkx(graph: Any, directed: bool | None = None, positions: Any = None) -> Listing:
    """List the edges of a graph. Its nodes may carry `start`, `goal`, and `pos` or `x` and `y`."""
    nodes = dict(graph.nodes(data=True))
    if positions is None and all("pos" in d or {"x", "y"} <= d.keys() for d in nodes.values()):
        positions = {
            node: d["pos"] if "pos" in d else (d["x"], d["y"]) for node, d in nodes.items()
        }
    starts, goals = (
        [state for state, d in enumerate(nodes.values()) if d.get(end) in (1, "true")]
        for end in ("start", "goal")
    )
    notes = [_WEIGHTS] * any(w not in (None, 1) for *_, w in graph.edges(data="weight"))
    directed = graph.is_directed() and directed is not False
    _, numbers = _numbered(chain(nodes, chain.from_iterable(graph.edges())))
    return _listing(list(nodes), numbers[len(nodes) :], directed, positions, notes, starts, goals)


def from_graphml(content: bytes, **options: Any) -> Listing:
    import networkx as nx

    try:
        graph = nx.read_graphml(BytesIO(content))
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"The GraphML cannot be read: {str(error)[:200]}.") from None
    names = list(graph)
    for attribute in ("label", "name"):  # Gephi and igraph number their nodes, and name them so
        given = [str(name) for name in nx.get_node_attributes(graph, attribute).values()]
        names = given if len(set(given)) == len(graph) else names
    renamed = dict(zip(graph, names, strict=True))
    return from_networkx(nx.relabel_nodes(graph, renamed), **options)


def is_edge_list(head: list[Line]) -> bool:
    """Whether a header says so, or most lines are two names that a map would not hold."""
    rows = [fields for _, fields in _rows(head)[1]]
    if any(map(_header_columns, rows)):
        return True
    pairs = [row for row in rows if len(row) == 2 or (len(row) > 2 and _is_weight(row[2:]))]
    names = {name for row in pairs for name in row[:2]}
    unlike_a_map = [name for name in names if not _MAP_SYMBOL.fullmatch(name)]
    is_map = any({".", "#", ""} & set(row) or row[0].lower() == "height" for row in pairs)
    return 2 * len(pairs) > len(rows) and 3 * len(unlike_a_map) >= len(names) and not is_map


def from_edge_list(text: str, directed: bool | None = None, positions: Any = None) -> Listing:
    texts = text.splitlines()
    if len(texts) > 2 * MAX_OUTCOMES:
        raise InputError(f"The edge list has more than the limit of {2 * MAX_OUTCOMES:,} lines.")
    head = [Line(*numbered) for numbered in enumerate(texts[:_HEAD_LINES], 1)]
    separator, rows = _rows(head)
    first, columns = _beginning(rows)
    above = rows[first - 1][0].number if first else 0
    ends, is_weighted = _ends(texts, above, separator, columns)
    top_notes = skipped_note([line for line, _ in rows[: first - 1]]) if columns else []
    if not columns:
        ends, top_notes = _with_top_edges(rows[: first + 1], ends[2:])
    spellings, numbers = _numbered(ends)
    names, notes = names_in(spellings)
    notes += top_notes + [_WEIGHTS] * is_weighted
    if directed is None:
        directed = any(_DIRECTED.fullmatch(t) and t.startswith(_COMMENT) for _, t in head)
        notes += ["Edges go both ways. For one way, add the line # directed."] * (not directed)
    nodes = list(names.values())
    if len(set(nodes)) < len(nodes):  # some have several spellings
        nodes, merged = _numbered(nodes)
        numbers = merged[numbers]
    return _listing(nodes, numbers, directed, positions, notes, [], [])


def _numbered(names: Iterable[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """The different names in the order in which they first come, and the place of each name."""
    places: dict[Any, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, names), np.intp)
    return list(places), numbers


def _ends(
    texts: list[str], above: int, separator: str, header: tuple[int, int] | None
) -> tuple[list[str], bool]:
    """Each edge's two names in one list, from below line `above`, and whether any has more."""
    body, mark = "\n".join([*texts[above:], ""]), re.escape(separator)
    source, target = columns = header or (0, 1)
    if columns == (0, 1) and re.fullmatch(rf"(?:\w++{mark}\w++\n)*+", body):  # for speed
        return body.replace(separator, " ").split(), False
    ends: list[str] = []
    is_weighted = False
    for number, text in enumerate(texts[above:], above + 1):
        if not _is_comment(text) and (fields := fields_of(text, separator)):
            named = len(fields) > max(columns) and fields[source] and fields[target]
            if not named or not (header or _is_weight(fields[2:])):
                raise InputError(
                    f"Line {number} must name two nodes, but it is {text.strip()[:60]!r}."
                )
            ends += fields[source], fields[target]
            is_weighted |= fields[2:] not in ([], ["{}"])
    return ends, is_weighted


def _with_top_edges(top: list[Row], below: list[str]) -> tuple[list[str], list[str]]:
    """Put the edges among the top rows before the ends `below` them, and return notes as well.

    The last of the rows is the first that looks like most edges; those above it may be titles.
    A note tells of each row that could be read either way.
    """
    edges: list[str] = []
    skipped, notes = list[Line](), list[str]()
    for line, fields in reversed(top):
        pair, looks_usual = fields[:2], line is top[-1][0]
        words = [name for name in pair if not NUMBER.fullmatch(name)]
        if len(pair) < 2 or not all(pair) or not _is_weight(fields[2:]):
            skipped.insert(0, line)
        elif not words or any(name in edges or name in below for name in words):
            edges[:0] = pair
        elif below and _is_likely_header(pair) and not _begins_series(pair, below):
            skipped.insert(0, line)
        elif looks_usual:
            edges[:0] = pair
            notes += [_READ_AS_EDGE.format(line.number)] * (len(words) == 2 and len(below) > 2)
        else:
            skipped.insert(0, line)
            notes.insert(0, _READ_AS_TITLE.format(line.number))
    return edges + below, skipped_note(skipped) + notes


def _is_likely_header(pair: list[str]) -> bool:
    return bool(_LIKELY_HEADER.fullmatch(" ".join(map(column_name, pair))))


def _begins_series(pair: list[str], later: list[str]) -> bool:
    """Whether two names such as node1 and node2 are followed by others like them."""
    stem, other = (column_name(name)[:-1] for name in pair)
    return stem == other != "" and any(
        column_name(name).startswith(stem) for name in later[:_HEAD_LINES]
    )


def _is_comment(text: str) -> bool:
    return text.lstrip(' "').startswith(_COMMENT)


def _rows(head: list[Line]) -> tuple[str, list[Row]]:
    """What sets the fields apart, and the fields of each line that has any."""
    written = [line for line in head if not _is_comment(line.text)]
    separator = separator_of([line.text for line in written[:100]])
    return separator, [(line, row) for line in written if (row := fields_of(line.text, separator))]


def _header_columns(fields: list[str]) -> tuple[int, int] | None:
    names = list(map(column_name, fields[:50]))
    for source, target in _HEADERS:
        with suppress(ValueError):
            return names.index(source), names.index(target)
    return None


def _beginning(rows: list[Row]) -> tuple[int, tuple[int, int] | None]:
    """Find the first row that is below a header or looks like most, and the header's columns."""
    for index, (_, fields) in enumerate(rows[:30]):
        if columns := _header_columns(fields):
            later = [name for _, row in rows[index + 1 :] for name in row[:2]]
            if not (_is_weight(fields[2:]) and _begins_series(fields[:2], later)):
                return index + 1, columns
    names = set(map(column_name, rows[0][1] if rows else ()))
    if "weight" in names and (ends := names & {"source", "target"}):
        raise InputError(f"The edge list needs source and target, but has only {ends.pop()}.")
    shapes = [
        (min(len(f), 3), all(map(NUMBER.fullmatch, f[:2])), _is_weight(f[2:]))
        for _, f in rows[:100]
    ]
    usual = Counter(shapes).most_common(1)[0][0] if rows else None
    return shapes.index(usual) if usual else 0, None


def _is_weight(fields: list[str]) -> bool:
    """Whether this is nothing, one number, or the dictionary that networkx writes."""
    return (
        not fields
        or fields[0][:1] == "{"
        or bool(NUMBER.fullmatch(" ".join(fields).replace(",", ".")))
    )


def _listing(
    nodes: list[Hashable],
    edge_ends: NDArray[np.intp],
    directed: bool,
    positions: Mapping[Hashable, Any] | None,
    notes: list[str],
    starts: list[int],
    goals: list[int],
) -> Listing:
    """List a graph. The ends of its edges, its starts and its goals are places among `nodes`."""
    check_counts(len(nodes))
    u, v = edge_ends[::2], edge_ends[1::2]
    u, v = u[u != v], v[u != v]
    if not len(u):
        raise InputError("The graph has no edge between two nodes.")
    both = (u, v) if directed else (np.r_[u, v], np.r_[v, u])
    links = links_between(*both, len(nodes))  # which sorts the edges, and merges repeated ones
    degrees, targets = np.diff(links.indptr), links.indices
    sources = np.arange(len(nodes)).repeat(degrees)
    actions = np.arange(len(sources)) - links.indptr[sources]
    check_counts(len(nodes), actions.max() + 1, len(sources))
    outcomes = np.zeros(len(sources), OUTCOME)
    outcomes["count"] = 1
    outcomes["state"], outcomes["action"], outcomes["next_state"] = sources, actions, targets
    listing = Listing(
        states=nodes,
        actions=[f"edge {action + 1}" for action in range(actions.max() + 1)],
        outcomes=outcomes,
        starts=[start for start in starts if start not in goals],
        positions=None if positions is None else [position_of(positions, node) for node in nodes],
        notes=notes,
    )
    if not listing.starts:
        start = _usual_start(links, goals)
        note = f"It names no start, so unless you set one it is {label_of(nodes[start])}."
        listing = replace(listing, starts=[start], notes=[*notes, note])
    return listing.with_goals(goals) if goals else listing.with_farthest_goal()


def _usual_start(links: Any, goals: list[int]) -> int:
    """The node farthest from a goal or, with none, the first node of the largest component."""
    from scipy.sparse.csgraph import connected_components

    if goals:
        steps = steps_from(goals, links.T)
        if not (steps := np.nan_to_num(steps, posinf=0)).any():
            raise InputError("The goal is unreachable: no edge leads to it.")
        return int(steps.argmax())
    _, component = connected_components(links, connection="strong")
    if component.max() + 1 == len(component):  # with no cycle, each node is a component of its own
        _, component = connected_components(links, connection="weak")
    return int((np.bincount(component)[component] * (links.sum(axis=1) > 0)).argmax())
