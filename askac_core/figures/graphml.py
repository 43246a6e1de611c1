"""The graph as GraphML. networkx's writer takes ten seconds and a gigabyte for 100,000 states."""

import re
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from askac_core.figures.names import observations
from askac_core.figures.tables import Columns, columns_of
from askac_core.record.snapshot import Snapshot
from askac_core.worlds.base import World

_TYPES = {"b": "boolean", "i": "long", "f": "double", "O": "string"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_IDENTITY = {"node": {"id": "state"}, "edge": {"source": "u", "target": "v"}}


def graphml_text(snapshot: Snapshot, world: World) -> str:
    """Write the graph as GraphML.

    Each column of the nodes and edges is an attribute. One that is NaN is left out.
    """
    nodes, edges = columns_of(snapshot.nodes), columns_of(snapshot.edges)
    tables = {"node": nodes | observations(world, nodes["state"]), "edge": edges}
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="name" for="graph" attr.name="name" attr.type="string"/>',
        *(
            f'<key id="{key}" for="{tag}" attr.name="{key}" '
            f'attr.type="{_TYPES[rows[key].dtype.kind]}"/>'
            for tag, rows in tables.items()
            for key in _keys(tag, rows)
        ),
        f'<graph edgedefault="undirected"><data key="name">{_text(world.name)}</data>',
        *(line for tag, rows in tables.items() for line in _elements(tag, rows)),
        "</graph></graphml>\n",
    ]
    return "\n".join(lines)


def _text(value: Any) -> str:
    return escape(_NOT_XML.sub("\ufffd", value)) if isinstance(value, str) else str(value).lower()


def _keys(tag: str, rows: Columns) -> list[str]:
    return [key for key in rows if key not in _IDENTITY[tag].values()]


def _elements(tag: str, rows: Columns) -> Iterator[str]:
    identity, keys = _IDENTITY[tag], _keys(tag, rows)
    opening = " ".join(f'{attribute}="{{}}"' for attribute in identity)
    columns = [rows[column].tolist() for column in identity.values()]
    for key in keys:
        values, index = np.unique(rows[key], return_inverse=True)
        data = [f'<data key="{key}">{_text(v)}</data>' if v == v else "" for v in values]
        columns.append(np.array(data, object)[index].tolist())
    return map(f"<{tag} {opening}>{'{}' * len(keys)}</{tag}>".format, *columns)
