"""Timing, and the rows that a topic reports."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass

_clock = time.perf_counter


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    value: float | None  # None: not measured, for the reason in `detail`
    target: float | None = None
    detail: str = ""
    unit: str = "×"
    at_most: bool = False  # whether the target is a ceiling

    @property
    def missed(self) -> bool:
        if self.value is None or self.target is None:
            return False
        return not (self.value <= self.target if self.at_most else self.value >= self.target)


def use_cpu_time() -> None:
    """Leave out time given to other processes. Threads then add up, and children are missed."""
    global _clock
    _clock = time.process_time


def clock() -> Callable[[], float]:
    """What `now` reads, to hand to another process."""
    return _clock


def now() -> float:
    return _clock()


def seconds_each(run: Callable[[], float | None], repeats: int = 3, warm_up: bool = True) -> float:
    """The best time of `run`, divided by the count that it returns (steps, say), if any."""
    if warm_up:
        run()
    times = []
    for _ in range(repeats):
        gc.collect()
        start = now()
        count = run()
        times.append((now() - start) / (count or 1))
    return min(times)


def speedup(
    work: str, peer: str, ours: float, theirs: Callable[[], float], target: float | None = None
) -> Row:
    """Compare seconds for the same work. `theirs` imports the peer, which may be absent."""
    try:
        seconds = theirs()
    except ModuleNotFoundError as error:
        return Row(work, peer, None, target, f"{error.name} is not installed")
    return Row(work, peer, seconds / ours, target, f"{duration(ours)} against {duration(seconds)}")


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
