"""Worlds to learn in: grids, Taxi, Pinball and Gymnasium environments."""
