"""Runs, sweeps, statistics and the paper's tables."""
