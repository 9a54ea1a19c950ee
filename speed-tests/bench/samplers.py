"""Our own fills. Nothing else in the driver knows the tables of speed-tests/distributions.h."""

import ctypes as c
import math
from functools import cache
from typing import Any

import native
from native import CuMatrix, CuRand, Layout, fields, library

MATRIX_INPUTS, WEIGHTS_INPUT, LOG_WEIGHTS_INPUT, X_IS_INPUT = 1, 2, 4, 5  # of InputKind


class Distribution(c.Structure):
    _fields_ = fields(name=c.c_char_p, fill=c.c_void_p, a=c.c_double, b=c.c_double, input=c.c_int)
    _fields_ += fields(mean=c.c_double, stddev=c.c_double, kurtosis=c.c_double)


class JointDistribution(Distribution):
    _fields_ = fields(rows=c.c_int64, cols=c.c_int64)


class Inputs(c.Structure):
    _fields_ = fields(first=CuMatrix, second=CuMatrix)


def read_table(stem: str, row_type: Any) -> dict[str, Any]:
    count = c.c_int.in_dll(library(), f"{stem}_count").value
    return {row.name.decode(): row for row in (row_type * count).in_dll(library(), f"{stem}s")}


@cache
def distributions() -> dict[str, Any]:
    return read_table("distribution", Distribution)


@cache
def joint_distributions() -> dict[str, Any]:
    return read_table("joint_distribution", JointDistribution)


def layout_for(work: str, elements: int) -> Layout:
    """A shape of about that much work, for which the table's moments hold."""
    if not (row := joint_distributions().get(work)):
        return Layout(1, elements)
    width = int(row.a) if row.input == LOG_WEIGHTS_INPUT else row.cols
    return Layout(elements // width if row.input else row.rows, row.cols)


class Fill(c.Structure):
    """The context of the calls in sampler_calls.c. `changes` replace the first parameters."""

    _fields_ = fields(distribution=Distribution, x=CuMatrix, inputs=Inputs, rng=CuRand)

    def __init__(self, work: str, x: CuMatrix, changes: tuple[float, ...], position: int) -> None:
        row = (distributions() | joint_distributions())[work]
        super().__init__(row, x, rng=CuRand(1, position))
        d = self.distribution
        d.a, d.b = [*changes, *(d.a, d.b)[len(changes) :]][:2]
        library().make_inputs.restype = Inputs
        self.inputs = library().make_inputs(c.byref(d), c.byref(x))
        self.moments = d.mean, d.stddev, d.kurtosis
        self.parameters: list[Any] = [d.a, d.b]  # numbers or matrices; one that is unused is 0
        if d.input == MATRIX_INPUTS:
            self.parameters = [self.inputs.first, self.inputs.second if d.b else 0]
        elif d.input in (WEIGHTS_INPUT, LOG_WEIGHTS_INPUT):
            self.parameters[0] = self.inputs.first
        reads = {MATRIX_INPUTS: 1 + bool(d.b), X_IS_INPUT: 1, LOG_WEIGHTS_INPUT: int(d.a)}
        self.reads_per_element = reads.get(d.input, 0)

    def __del__(self) -> None:
        library().free_inputs(c.byref(self.inputs))

    def reset(self) -> None:
        """Leaves NaN wherever the next fill fails to write."""
        d = self.distribution
        native.set_all(self.x, d.a if d.input == X_IS_INPUT else math.nan)

    def is_refused(self) -> bool:
        function = c.CFUNCTYPE(c.c_int, *[c.c_void_p] * 4)(self.distribution.fill)
        return bool(function(*map(c.byref, (self.rng, self.x, self.distribution, self.inputs))))
