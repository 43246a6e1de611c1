"""MiniGrid, on one layout: position, direction and the state of every thing make a state."""
