"""The coupling tree as SVG, and the call stack under it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from askac_core.figures.trees import dendrogram, hierarchy_ticks, structure
from askac_core.figures.words import shortened
from askac_core.record.snapshot import OPTION
from askac_core.web.live.context import FrameContext
from askac_core.web.live.markup import render
from askac_core.web.live.tasks import Inheritance, complexes_of, inheritance

_LEAVES = 16
_MOST_IN_ONE_LINE, _MOST_LABELLED = 11, 24  # skills
_LONGEST_NAME = 13  # characters


def tree_part(context: FrameContext) -> str:
    options = context.snapshot.options.copy()
    options["uses"] = 0  # it changes with every decision, and is not drawn
    chosen = context.chosen_option
    focus = [chosen] if chosen is not None and chosen < len(options) else []
    # While it plays, the running branch is marked only if it is drawn, so that the tree is calm.
    running = [] if context.playing else context.snapshot.stack[:1]
    form, inherited = context.view.tree, complexes_of(inheritance(context), options["size"])
    largest_reused = sorted(inherited.reused, key=options["size"].__getitem__)[-1:]
    roots = (*focus, *running, *largest_reused) if form == "structure" else ()
    parts = tuple((whole, tuple(own)) for whole, own in context.snapshot.parts.items())
    looks = context.option_colours.tobytes(), tuple(context.snapshot.names.items()), inherited
    drawn = _drawn(options.tobytes(), parts, form, roots, context.view.tree_top, *looks)
    return drawn or render("no_tree", context=context)


def branch_parts(context: FrameContext) -> dict[str, Any]:
    return {
        "branch": {"running": context.snapshot.stack, "chosen": context.chosen_option},
        "stack": render("stack", context=context, snapshot=context.snapshot),
        "tree-tools": render("tree_tools", view=context.view),
    }


@lru_cache(maxsize=16)
def _drawn(
    packed_options: bytes,
    parts: tuple[tuple[int, tuple[int, ...]], ...],
    form: str,
    roots: tuple[int, ...],
    top: int,
    colours: bytes,
    names: tuple[tuple[int, str], ...],
    inherited: Inheritance,
) -> str:
    """The tree as HTML, or "" if it is empty. Every argument can be hashed, for the cache."""
    options, among, named = np.frombuffer(packed_options, OPTION), dict(parts), dict(names)
    tree = dendrogram(options) if form == "dendrogram" else structure(options, _LEAVES, (), among)
    drawn = tree.nodes["option"]
    folded = among.keys() - set(drawn[tree.links[:, 0]].tolist())  # drawn without their parts
    if not set(roots) <= set(drawn.tolist()) - folded:
        tree = structure(options, _LEAVES, roots, among)
    nodes = tree.nodes
    if not len(nodes):
        return ""
    if form == "structure" and top > nodes["y"].max():
        tree = replace(tree, ticks=hierarchy_ticks(top))
    low = nodes["y"].min()
    span = max([nodes["y"].max(), *(y for y, _ in tree.ticks)]) - low or 1
    x, y = (nodes["x"] + 0.5) / (nodes["x"].max() + 1), 1 - (nodes["y"] - low) / span
    is_leaf = ~np.isin(np.arange(len(nodes)), tree.links[:, 0])
    leaves = nodes["option"][is_leaf].tolist()
    # Leaves at several levels have no room for their names.
    labels = {} if (is_leaf & ~tree.at_bottom).any() else named

    def link(whole: int, part: int) -> str:
        bend = f"H{x[part]:.4f}V" if form == "dendrogram" else f"L{x[part]:.4f} "
        return f"M{x[whole]:.4f} {y[whole]:.4f}{bend}{y[part]:.4f}"

    return render(
        "tree",
        tree=tree,
        ticks=[(1 - (at - low) / span, label) for at, label in tree.ticks],
        nodes=list(
            zip(
                nodes["option"].tolist(), x, y, nodes["alive"], tree.at_bottom, is_leaf, strict=True
            ),
        ),
        links=[(nodes[whole], nodes[part], link(whole, part)) for whole, part in tree.links],
        colours=colours,
        names=named,
        labels={leaf: shortened(labels[leaf], _LONGEST_NAME) for leaf in leaves if leaf in labels},
        inherited=inherited,
        are_complexes=any(options["size"][option] > 1 for option in inherited.carried),
        roomy=form == "structure" and len(leaves) <= _MOST_LABELLED,
        crowded=nodes["x"].max() >= _MOST_IN_ONE_LINE,
        labelled=len(leaves) <= _MOST_LABELLED,
    )
