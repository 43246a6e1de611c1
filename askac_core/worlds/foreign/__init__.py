"""Gymnasium environments as worlds. Of an environment we use its spaces, `reset` and `step`."""

from askac_core.worlds.foreign.world import ForeignWorld, from_env, from_id, from_source

__all__ = ["ForeignWorld", "from_env", "from_id", "from_source"]
