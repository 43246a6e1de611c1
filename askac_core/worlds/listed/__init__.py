"""Worlds that are stored as a list of their moves: graphs, logs and MiniGrid's layouts."""
