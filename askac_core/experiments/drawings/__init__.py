"""From runs and sweeps to figures and the data behind them. `experiments.export` is the door."""
