"""Telling from its content what kind of world a file holds."""

import json
from pathlib import Path
from typing import Any, Literal

from askac_core.worlds.listed import graphs, logs
from askac_core.worlds.listed.columns import decoded
from askac_core.worlds.listed.listing import Listing
from askac_core.worlds.pinball.reader import is_table
from askac_core.worlds.text import HEAD_SIZE, Line, check_length, content_of, lines_of

Form = Literal["map", "Pinball", "log", "GraphML", "edge list"]

_HEAD_LINES = 200


def form_of(content: str | bytes) -> Form:
    head = _head(content)
    if any("<graphml" in line.text for line in head):
        return "GraphML"
    if logs.header_of(head):
        return "log"
    if is_table(head):
        return "Pinball"
    return "edge list" if graphs.is_edge_list(head) else "map"


def head_of(path: Path) -> bytes:
    """Read enough of a file for `form_of`."""
    return content_of(path, HEAD_SIZE)


def listing_in(content: str | bytes | Path, form: Form, **options: Any) -> Listing:
    """Read a graph or a log. Only a log may be given by its path."""
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    if form == "log" or isinstance(encoded, Path):
        head = head_of(encoded) if isinstance(encoded, Path) else encoded
        return logs.from_csv(encoded, _head(head), json.detect_encoding(head), **options)
    check_length(encoded)
    if form == "GraphML":
        return graphs.from_graphml(encoded, **options)
    return graphs.from_edge_list(decoded(encoded), **options)


def _head(content: str | bytes) -> list[Line]:
    start = content[:HEAD_SIZE]
    text = start if isinstance(start, str) else start.decode(json.detect_encoding(start), "replace")
    lines = text.splitlines(keepends=True)
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    return lines_of("".join(lines[: first + _HEAD_LINES]))
