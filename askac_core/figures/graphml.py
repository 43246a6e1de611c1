"""The graph as GraphML. networkx's writer takes ten seconds and a gigabyte for 100,000 states."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from askac_core.record.snapshot import Snapshot

_TYPES = {"b": "boolean", "i": "long", "f": "double"}
_IDENTITY = {"node": {"id": "state"}, "edge": {"source": "u", "target": "v"}}


def graphml_text(snapshot: Snapshot, name: str) -> str:
    """Each column of the nodes and edges is an attribute. One that is NaN is left out."""
    tables = {"node": snapshot.nodes, "edge": snapshot.edges}
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="name" for="graph" attr.name="name" attr.type="string"/>',
        *(
            f'<key id="{key}" for="{tag}" attr.name="{key}" '
            f'attr.type="{_TYPES[rows.dtype[key].kind]}"/>'
            for tag, rows in tables.items()
            for key in _keys(tag, rows)
        ),
        f'<graph edgedefault="undirected"><data key="name">{escape(name)}</data>',
        *(line for tag, rows in tables.items() for line in _elements(tag, rows)),
        "</graph></graphml>\n",
    ]
    return "\n".join(lines)


def _keys(tag: str, rows: NDArray[Any]) -> list[str]:
    return [key for key in rows.dtype.names or () if key not in _IDENTITY[tag].values()]


def _elements(tag: str, rows: NDArray[Any]) -> Iterator[str]:
    identity, keys = _IDENTITY[tag], _keys(tag, rows)
    opening = " ".join(f'{attribute}="{{}}"' for attribute in identity)
    columns = [rows[column].tolist() for column in identity.values()]
    for key in keys:
        values, index = np.unique(rows[key], return_inverse=True)
        data = [f'<data key="{key}">{str(v).lower()}</data>' if v == v else "" for v in values]
        columns.append(np.array(data, object)[index].tolist())
    return map(f"<{tag} {opening}>{'{}' * len(keys)}</{tag}>".format, *columns)
