"""Times several implementations of one task, in interleaved batches."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from native import call


@dataclass
class Implementation:
    name: str
    run: Callable[[int], float]  # the seconds that so many calls take
    check: Callable[[], bool] = lambda: True  # makes one call, and says if its result is right
    variant: str = ""  # of the implementations that share a name, the fastest is reported


@dataclass(frozen=True)
class Budget:
    batch_seconds: float
    most_batches: int
    total_seconds: float  # an implementation that has taken this long stops after `fewest_batches`
    fewest_batches: int


LONG = Budget(batch_seconds=3e-3, most_batches=15, total_seconds=0.06, fewest_batches=3)
MEDIUM = Budget(batch_seconds=1e-3, most_batches=5, total_seconds=0.01, fewest_batches=3)
SHORT = Budget(batch_seconds=2e-4, most_batches=3, total_seconds=0.005, fewest_batches=1)


def python_loop(work: Callable[[], object], wait_each: bool = False) -> Callable[[int], float]:
    def run(calls: int) -> float:
        call("cu_device_synchronize")
        start = time.perf_counter()
        for _ in range(calls):
            work()
            if wait_each:
                call("cu_device_synchronize")
        call("cu_device_synchronize")
        return time.perf_counter() - start

    return run


class Timer:
    """An implementation that has been checked, warmed up and roughly timed."""

    def __init__(self, timed: Implementation, budget: Budget) -> None:
        self.timed, self.budget = timed, budget
        self.correct = timed.check()
        self.estimate = timed.run(1)
        self.times: list[float] = []
        self.calls = 1
        for _ in range(2 if self.estimate < budget.total_seconds else 0):
            self.refine()

    def refine(self) -> None:
        self.estimate = min(self.estimate, self.timed.run(self.calls) / self.calls)
        self.calls = math.ceil(self.budget.batch_seconds / self.estimate)

    def add_batch(self) -> None:
        spent = sum(self.times) * self.calls
        if len(self.times) < self.budget.fewest_batches or spent < self.budget.total_seconds:
            if self.calls > 1:
                self.timed.run(1)  # refills the caches and wakes the threads
            self.times.append(self.timed.run(self.calls) / self.calls)

    def was_disturbed(self) -> bool:
        """Whether it ran far below its best speed, most likely because of another program."""
        return statistics.median(self.times) > 1.5 * min(self.estimate, *self.times)

    def summary(self) -> dict[str, Any]:
        median = statistics.median(self.times)
        return {
            "name": self.timed.name,
            "variant": self.timed.variant,
            "correct": self.correct,
            "seconds": median,
            "spread": statistics.median(abs(one - median) for one in self.times) / median,
        }


def fastest(variants: list[Timer]) -> Timer:
    """Near rivals take turns again, lest a passing disturbance hide the best of them."""
    correct = [timer for timer in variants if timer.correct] or variants
    best = min(timer.estimate for timer in correct)
    rivals = [timer for timer in correct if timer.estimate <= 3 * best]
    for timer in rivals * 2 if len(rivals) > 1 else ():
        timer.refine()
    return min(rivals, key=lambda timer: timer.estimate)


def time_together(implementations: list[Implementation], budget: Budget) -> list[dict[str, Any]]:
    timers = [
        fastest([Timer(one, budget) for one in variants])
        for _, variants in groupby(implementations, lambda one: one.name)
    ]
    for _ in range(2):
        for timer in timers:
            timer.times.clear()
        for timer in timers * budget.most_batches:
            timer.add_batch()
        if not any(timer.was_disturbed() for timer in timers):
            break
    return [timer.summary() for timer in timers]
