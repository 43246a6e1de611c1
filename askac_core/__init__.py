"""Graph-based hierarchical reinforcement learning: ASKAC, the field's other methods, and controls.

>>> import askac_core as askac
>>> result = askac.run("four-rooms", agent="askac")
>>> int(result.episodes["steps"][-1])
42
"""

import lazy_loader

__version__ = "0.2.0"

# The names are in `__init__.pyi`. Each is imported on first use, so `askac --help` needs no numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
