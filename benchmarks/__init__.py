"""Speed beside peers, measured in one run: `python -m benchmarks [topic ...]`.

A topic is any module here with a function `measure()` that yields `harness.Row`s.
"""
