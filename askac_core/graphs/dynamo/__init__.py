"""DynaMo: communities of high modularity, kept up to date while a graph changes."""

from askac_core.graphs.dynamo.detector import DynaMo
from askac_core.graphs.dynamo.levels import louvain_levels
from askac_core.graphs.dynamo.partitions import stable_labels

__all__ = ["DynaMo", "louvain_levels", "stable_labels"]
