"""Gymnasium environments as worlds."""

from askac_core.worlds.gym.loading import from_env, from_id, from_source
from askac_core.worlds.gym.world import GymWorld

__all__ = ["GymWorld", "from_env", "from_id", "from_source"]
