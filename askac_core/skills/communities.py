"""DynaMo as a detector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from askac_core.graphs.dynamo import DynaMo
from askac_core.params import Params
from askac_core.skills.interfaces import Detector, Experience


class DynaMoDetector(Detector):
    def __init__(self, params: Params) -> None:
        self._dynamo = DynaMo(params.rho, params.seed)

    def detect(self, changes: NDArray[Any], seen: Experience, params: Params) -> NDArray[Any]:
        self._dynamo.update(changes)
        self._dynamo.resolution = params.rho
        communities, labels = np.full(seen.size, -1, np.int32), self._dynamo.labels
        communities[: len(labels)] = labels
        return communities

    def save(self) -> dict[str, NDArray[Any]]:
        return self._dynamo.save()

    def load(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._dynamo.load(arrays)
