"""Reading maps in the dialects that researchers use, and from spreadsheets."""

from askac_core.worlds.maps.reader import COLLISIONS, Reading, read_map, reading_of

__all__ = ["COLLISIONS", "Reading", "read_map", "reading_of"]
