from collections import Counter

import networkx as nx
import numpy as np
import orjson
import pandas as pd
import pytest

from askac_core import InputError, load_world, make_env
from askac_core.worlds.base import FAILURE, GOING, SUCCESS

EDGES = "source,target\nZoë,Çavuş\nÇavuş,Jean Luc\nJean Luc,Ana\nÇavuş,Ana\n"
LOG = """state,action,next_state,reward,terminated
hall,east,café,-1,False
café,east,exit,10,True
hall,east,café,-2,False
café,west,hall,-1,False
hall,east,café,-1.5,False
café,east,exit,10,True
hall,east,pit,-5,True
"""
SAVINGS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a BOM and spaces": lambda text: text.replace(",", " , ").encode("utf-8-sig"),
    "capitals": lambda text: text.upper().split("\n")[0] + text[text.index("\n") :],
    "a title": lambda text: f"Our data, 2nd try\n\n{text}",
    "blank rows": lambda text: text.replace("\n", "\n\n,\n", 2),
    "quotes": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "a name in capitals": lambda text: "ANA".join(text.rsplit("Ana", 1)).replace(
        "east,pit", "East,pit"
    ),
    "a separator too many": lambda text: text.replace("\n", ",\n"),
    "loose accents": lambda text: text.replace("é", "e\u0301", 1).replace("Ç", "C\u0327", 1),
}


def moves_of(world):
    name = world.observation_of
    return {(name(u), name(v)) for u, v in world.transitions()[["state", "next_state"]].tolist()}


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_has_its_edges_and_networkxs_distances(directed):
    graph = nx.gnp_random_graph(30, 0.15, seed=1, directed=directed)
    graph = nx.relabel_nodes(graph, lambda node: ("n", node))
    world = load_world(load_world(graph).source)
    assert moves_of(world) == set(graph.to_directed().edges)
    for start, goal in [(world.starts[0], world.goals[0]), *world.draw_tasks(10, 0)]:
        names = world.observation_of(start), world.observation_of(goal)
        assert world.with_task(start, goal).optimal_steps == nx.shortest_path_length(graph, *names)


def test_a_graph_takes_the_users_ends_and_positions(tmp_path):
    graph = nx.les_miserables_graph()
    positions = {node: (len(node), 0.5) for node in graph}
    world = load_world(graph, start="Myriel", goal="Gavroche", positions=positions)
    world = load_world(world.source)
    assert (world.state_name(world.starts[0]), world.optimal_steps) == ("Myriel", 2)
    assert world.positions[world.state_of("Valjean")].tolist() == [7, 0.5]

    path = nx.DiGraph([("é", "b"), ("b", "c"), ("b", "trap"), ("c", "é")])
    for x, node in enumerate(path):
        path.add_node(node, x=x, y=0, goal=node == "b")
    nx.write_graphml(path, tmp_path / "path.graphml")
    world = load_world(tmp_path / "path.graphml")
    assert (world.state_name(world.starts[0]), world.optimal_steps) == ("c", 2)
    assert world.positions[:, 0].tolist() == [0, 1, 2, 3]
    assert world.with_task(1, 2).moves[1]["ending"].tolist() == [SUCCESS, FAILURE]
    assert world.with_task(1, 2).moves[1]["reward"].tolist() == [1000, -1000]


def test_letter_case_and_leading_zeros_are_kept_where_they_tell_states_apart():
    assert load_world("from,to\na,A\nA,aa\n").states == 3
    assert load_world("state,action,next_state\n01,0,1\n1,0,001\n").states == 3


def test_a_name_that_is_a_number_is_never_taken_for_a_states_own():
    world = load_world("10 20\n20 1\n")
    assert (world.state_of(1), world.state_of("10")) == (2, 0)
    with pytest.raises(InputError, match="no state"):
        world.state_of(0)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [EDGES, LOG], ids=["edges", "log"])
def test_ways_of_saving_make_no_difference(text, saving, tmp_path):
    content = SAVINGS[saving](text)
    (tmp_path / "saved").write_bytes(content.encode() if isinstance(content, str) else content)
    clean, saved = load_world(text).listing, load_world(tmp_path / "saved").listing
    assert (saved.states, saved.starts) == (clean.states, clean.starts)
    assert np.array_equal(saved.outcomes, clean.outcomes)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "My graph\n1\t2\n2\t3\n",
        "% x\n1 2 {'a': 1, 'b': 2}\n2 3 {}\n",
        "1,2,.5\n2,3,7",
    ],
)
def test_edge_lists_need_no_header(text):
    assert moves_of(load_world(text)) == {(1, 2), (2, 1), (2, 3), (3, 2)}
    for one_way in (load_world("# Directed graph\n" + text), load_world(text, directed="true")):
        assert moves_of(one_way) == {(1, 2), (2, 3)}


def test_a_header_of_other_words_is_no_edge():
    world = load_world("parent,child\nAna,Bob\nBob,Eve\n")
    assert world.listing.states == ["Ana", "Bob", "Eve"]
    assert "Skipped: line 1 (parent,child)." in world.notes


@pytest.mark.parametrize(
    "header", ["u,v", "FromNodeId,ToNodeId", "Person 1,Person 2", "node_a,node_b"]
)
def test_usual_headers_are_known(header):
    assert load_world(f"{header}\nAna,Bob\nBob,Eve\n").listing.states == ["Ana", "Bob", "Eve"]


@pytest.mark.parametrize("directed", [False, True])
def test_a_first_edge_apart_from_the_others_is_kept_and_told_of(directed):
    text = "Ana,Bob\nEve,Joe\nJoe,Kim\n"
    world = load_world(text, directed=directed)
    assert world.listing.states == ["Ana", "Bob", "Eve", "Joe", "Kim"]
    assert (world.state_name(world.starts[0]), world.optimal_steps) == ("Eve", 2)
    assert "Line 1 is read as an edge" in world.notes[0] and "If it is a header" in world.notes[0]
    assert load_world(text, directed=directed, start="Ana", goal="Bob").optimal_steps == 1


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3 .5\n3 4 .5\n",
        "Ana Bob\nBob Eve 2\nEve Joe 3\n",
        "hub 1\n1 2\n2 3\n3 4\n4 hub\n",
        "1 2\n2 b\nb c\nc d\n",
        "u v\nv w\nw z\n",
        "node1 node2\nnode2 node3\n",
        "room1 room2\nroom3 room4\nroom4 room5\n",
    ],
)
def test_a_first_edge_that_is_unlike_the_others_is_kept(text):
    edges = {tuple(line.split()[:2]) for line in text.splitlines()}
    world = load_world(text, directed=True)
    outcomes, name = world.listing.outcomes, world.state_name
    assert {(name(u), name(v)) for u, v in outcomes[["state", "next_state"]].tolist()} == edges


def test_a_title_that_could_be_an_edge_is_told_of_with_the_way_out():
    text = "Graph 1\n1 2\n2 3\n"
    world = load_world(text)
    assert world.listing.states == [1, 2, 3]
    assert "Line 1 is read as a title" in world.notes[1] and "source and target" in world.notes[1]
    assert load_world(f"source target\n{text}").states == 4


@pytest.mark.parametrize("title", ['"Our log\nof Monday"', '"Our log', "Page one\f"])
def test_no_title_costs_a_log_its_first_rows(title):
    assert np.array_equal(
        load_world(f"{title}\n{LOG}").listing.outcomes, load_world(LOG).listing.outcomes
    )


def test_a_frame_keeps_tuples_as_names():
    rows = [((0, 0), "east", (0, 1)), ((0, 1), "east", (0, 2))]
    world = load_world(pd.DataFrame(rows, columns=["state", "action", "next_state"]), goal=(0, 1))
    assert (world.listing.states, world.optimal_steps) == ([(0, 0), (0, 1), (0, 2)], 1)


def test_a_goal_that_no_start_leads_to_is_refused_until_another_is_given():
    graph = nx.Graph([("Ana", "Bob"), ("Eve", "Gavroche")])
    graph.nodes["Ana"]["start"] = graph.nodes["Eve"]["goal"] = True
    log = "state,action,next_state,terminated\nAna,0,Bob,0\nGavroche,0,Eve,1\n"
    for spec in (graph, log):
        with pytest.raises(InputError, match="no path leads from Ana to Eve"):
            load_world(spec)
        with pytest.raises(InputError, match="Did you mean Gavroche"):
            load_world(spec, goal="Gavroch")
        assert load_world(spec, goal="Bob").optimal_steps == 1


def test_a_log_repeats_its_outcomes_as_often_as_it_holds_them():
    env = make_env(LOG)
    world, outcomes = env.world, Counter()
    for seed in range(2000):
        assert env.reset(seed=seed)[1]["action_mask"].tolist() == [1, 0]
        state, reward, terminated, *_ = env.step(0)
        outcomes[world.observation_of(state), reward, terminated] += 1
    assert outcomes.keys() == {("café", -1.5, False), ("pit", -5, True)}
    assert outcomes["pit", -5, True] == pytest.approx(500, abs=60)
    assert (world.state_name(world.goals[0]), world.optimal_steps) == ("exit", 2)
    assert world.transitions()["count"].tolist() == [1, 1, 750, 250]


def test_a_log_of_a_world_is_that_world():
    env, rows = make_env("S..\n.#H\n..G\n"), []
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(4, size=3000):
        then, reward, terminated, *_ = env.step(action)
        rows.append((state, action, then, reward, terminated))
        state = env.reset()[0] if terminated else then
    world = load_world(pd.DataFrame(rows, columns=["obs", "action", "next_obs", "reward", "done"]))
    names = np.array(world.listing.states)
    assert (names[world.starts], names[world.goals], world.optimal_steps) == ([0], [8], 4)
    for state in np.flatnonzero(~np.isin(names, (5, 8))):
        moves = world.moves[state].copy()
        moves["to"] = names[moves["to"]]
        assert np.array_equal(moves, env.world.moves[names[state]])


def test_success_in_a_log_is_unknown_where_its_endings_cannot_be_told_apart():
    text = "state,action,next_state,terminated\na,0,b,1\na,1,c,1\n"
    assert not load_world(text).knows_success
    told = load_world(text, goal="c")
    assert (told.knows_success, told.moves[0]["ending"].tolist()) == (True, [FAILURE, SUCCESS])
    assert load_world(LOG, goal="pit").moves[0, 0].tolist() == (1, FAILURE, -10)  # to the exit
    endless = load_world("state,action,next_state\na,0,b\nb,0,c\nc,0,a\n")
    assert endless.moves["ending"].ravel().tolist() == [GOING, SUCCESS, GOING]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (LOG.replace("next_state", "then"), "no next_state column"),
        ("state,move,then\n0,1,1\n1,1,2\n", "no action column"),
        ("s,a,r,s2\n0,1,-1,1\n1,1,5,2\n", "no state column"),
        ("target,weight\nAna,1\nBob,2\n", "needs source and target"),
        ("Ana,Bob,friend\nBob,Eve,foe\n", "A graph needs the header source,target"),
        (LOG.replace("-2", ""), "Line 4: reward must be a plain number, not ''"),
        (LOG.replace("-2", "much"), "Line 4: reward must be a plain number, not 'much'"),
        (LOG.replace("-2", '"1,000"'), "Line 4: reward"),
        (LOG.replace("-5,True", "-5,perhaps"), "Line 8: terminated must be true or false"),
        (LOG.replace("west", ""), "Line 5: action is empty"),
        (LOG.replace("-1.5", "-1,5"), "Expected 5 fields in line 6"),
        ("state,action,next_state\na,0,b\n" * 2, "Line 3: next_state .* as in the header"),
        (LOG.encode("cp1252"), "not in UTF-8"),
        ("state,action,next_state\n\n", "no rows"),
        (EDGES + "Ana\n", "Line 6 must name two nodes"),
        ("<graphml><graph>\n", "GraphML cannot be read"),
        (nx.empty_graph(3), "no edge"),
        (nx.star_graph(1025), "limit is 1,024"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_graph_or_log_gets_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_world(spec)


@pytest.mark.parametrize(("column", "value"), [("next_state", 9), ("action", -1), ("count", 0)])
def test_a_damaged_stored_table_never_reaches_compiled_code(column, value):
    source = load_world(LOG).source
    stored = orjson.loads(source.text)
    stored["outcomes"][column][0] = value
    with pytest.raises(InputError, match="damaged"):
        load_world(source.model_copy(update={"text": orjson.dumps(stored).decode()}))
