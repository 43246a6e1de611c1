"""Exports of a fully explored map of about 10,000 and of about 100,000 states.

The graph is a generated map of rooms, with each room a community and each door a subgoal. The PDF
is timed from the snapshot to its bytes, against `networkx.draw` of the same nodes, colours and
edges, saved by matplotlib. GraphML is timed against `networkx.write_graphml` with the same
attributes. networkx is given its graph ready made.

The animation is the default 60 frames of a default run in six rooms, replay included, against the
export of that run's graph as PNG. The trace is that of the same run, as JSON Lines in memory.
"""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from matplotlib.figure import Figure

import askac_core as askac
from askac_core.experiments.export import export
from askac_core.figures.communities import community_colours
from askac_core.figures.graphml import graphml_text
from askac_core.figures.palette import COMMUNITY_COLOURS
from askac_core.figures.printing.maps import MapPanel, map_sheet
from askac_core.figures.printing.sheet import rendered
from askac_core.params import Params
from askac_core.record.snapshot import EDGE, NODE, OPTION, Moment, Snapshot
from askac_core.worlds.cells import WALL
from askac_core.worlds.generate import rooms
from askac_core.worlds.grid import GridWorld
from benchmarks import plain_loop
from benchmarks.harness import Row, duration, seconds_each, speedup

_ROOM_PITCH = 10


def measure() -> Iterator[Row]:
    for side in (11, 35):
        yield from _compare(rooms(side, side, _ROOM_PITCH - 1))
    yield _animation()
    yield _trace()


def _trace() -> Row:
    session = askac.Session("six-rooms")
    session.run()

    def write() -> int:
        session.write_trace(io.BytesIO())
        return session.position

    line, step = seconds_each(write, repeats=2), plain_loop.seconds_a_step()
    detail = f"{duration(line)} against {duration(step)}"
    work = "Time of a line of a trace"
    return Row(work, "a step of the plain loop", line / step, 20, detail, at_most=True)


def _animation() -> Row:
    run = askac.run("six-rooms")

    def write(figure: str, file: str) -> None:
        with TemporaryDirectory() as folder:
            export(run, figure, Path(folder, file))

    picture = seconds_each(partial(write, "graph", "graph.png"))
    gif = seconds_each(partial(write, "animation", "run.gif"))
    detail = f"{duration(gif)} against {duration(picture)}"
    return Row("Time of an animation", "one picture", gif / picture, 10, detail, at_most=True)


def _compare(world: GridWorld) -> Iterator[Row]:
    snapshot = _explored(world)
    nodes, size = snapshot.nodes, f"{world.states:,} states"
    names = nodes.dtype.names or ()
    graph = nx.Graph()
    graph.add_nodes_from(
        (row[0], dict(zip(names[1:], row[1:], strict=True))) for row in nodes.tolist()
    )
    for u, v, transition, distance, weight in snapshot.edges.tolist():
        graph.add_edge(u, v, transition=transition, distance=distance, weight=weight)

    def our_pdf() -> None:
        rendered(map_sheet([MapPanel(world, Params(), snapshot)]), "pdf")

    def their_pdf() -> None:
        figure, colours = Figure(), np.array(COMMUNITY_COLOURS)[community_colours(snapshot)]
        places = dict(zip(graph, world.positions[nodes["state"]], strict=True))
        nx.draw(graph, places, figure.add_subplot(), node_color=colours, node_size=1)
        figure.savefig(io.BytesIO(), format="pdf")

    def our_graphml() -> None:
        graphml_text(snapshot, world).encode()

    def their_graphml() -> None:
        nx.write_graphml(graph, io.BytesIO())

    for work, peer, ours, theirs in (
        ("The graph as PDF", "networkx.draw", our_pdf, their_pdf),
        ("The graph as GraphML", "networkx", our_graphml, their_graphml),
    ):
        once = seconds_each(theirs, repeats=1, warm_up=False)
        yield speedup(f"{work}, {size}", peer, seconds_each(ours), once.__float__, target=2)


def _explored(world: GridWorld) -> Snapshot:
    states = np.flatnonzero(world.cells != WALL)
    nodes = np.zeros(len(states), NODE)
    nodes["state"], nodes["subgoal"] = states, np.isin(states, world.doorways)
    nodes["x"], nodes["y"] = world.positions[states].T
    nodes["community"] = nodes["y"] // _ROOM_PITCH * (world.width // _ROOM_PITCH + 2)
    nodes["community"] += (nodes["x"] // _ROOM_PITCH).astype(np.int32)
    u, v = states.repeat(len(world.actions)), world.moves["to"][states].ravel()
    edges = np.zeros(np.count_nonzero(u < v), EDGE)
    edges["u"], edges["v"], edges["weight"] = u[u < v], v[u < v], 1
    return Snapshot(Moment(0, 1, 0, 0, 0), 0, [0], [], -1, nodes, edges, np.zeros(0, OPTION), {})
