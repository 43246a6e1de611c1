"""Gymnasium environments as worlds."""

from askac_core.worlds.foreign.loading import from_env, from_id, from_source
from askac_core.worlds.foreign.world import ForeignWorld

__all__ = ["ForeignWorld", "from_env", "from_id", "from_source"]
