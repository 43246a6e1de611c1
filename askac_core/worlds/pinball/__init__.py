"""Pinball (Konidaris and Barto, 2009): steer a ball between polygons into a hole."""

from askac_core.worlds.pinball.reader import read_table
from askac_core.worlds.pinball.world import PinballWorld

__all__ = ["PinballWorld", "read_table"]
