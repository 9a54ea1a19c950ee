"""Our own fills. Nothing else in the driver knows speed-tests/fill_cases.h."""

import ctypes as c
import math
from functools import cache
from typing import Any

import native
from native import CuMatrix, CuRand, Layout, fields, library

MATRIX_INPUTS, WEIGHTS_INPUT, LOG_WEIGHTS_INPUT, X_IS_INPUT, INDICES_INPUT = (
    1,
    2,
    4,
    5,
    6,
)  # InputKind


class FillCase(c.Structure):
    _fields_ = fields(name=c.c_char * 48, fill=c.c_void_p, input=c.c_int, count=c.c_int)
    _fields_ += fields(numbers=c.c_double * 4, mean=c.c_double, stddev=c.c_double)
    _fields_ += fields(rows=c.c_int64, cols=c.c_int64, distribution=c.c_void_p)


@cache
def all_cases() -> dict[str, FillCase]:
    cases: dict[str, FillCase] = {}
    while library().fill_case_at(len(cases), c.byref(case := FillCase())) & 1:
        cases[case.name.decode()] = case
    return cases


def distributions() -> list[str]:
    """The cases that take any shape."""
    return [name for name, case in all_cases().items() if not case.rows]


def layout_for(work: str, elements: int) -> Layout:
    """A shape of about that much work, for which the case's moments hold."""
    if not (case := all_cases()[work]).rows:
        return Layout(1, elements)
    width = int(case.numbers[0]) if case.input == LOG_WEIGHTS_INPUT else case.cols
    any_rows = case.input and case.input != WEIGHTS_INPUT
    return Layout(elements // width if any_rows else case.rows, case.cols)


class Fill(c.Structure):
    """A FillJob. `changes` replace the first parameters."""

    _fields_ = fields(case=FillCase, x=CuMatrix, rng=CuRand, inputs=CuMatrix * 4)

    def __init__(self, work: str, x: CuMatrix, changes: tuple[float, ...], rng: CuRand) -> None:
        super().__init__(all_cases()[work], x, rng)
        case = self.case
        case.numbers[: len(changes)] = changes
        library().make_inputs(c.byref(self))
        as_matrices = case.input in (MATRIX_INPUTS, WEIGHTS_INPUT, LOG_WEIGHTS_INPUT, INDICES_INPUT)
        self.parameters: list[Any] = (self.inputs if as_matrices else case.numbers)[: case.count]
        reads = {MATRIX_INPUTS: case.count, X_IS_INPUT: 1, LOG_WEIGHTS_INPUT: int(case.numbers[0])}
        self.reads_per_element = reads.get(case.input, 0)

    def __del__(self) -> None:
        library().free_inputs(c.byref(self))

    def reset(self) -> None:
        """Leaves NaN wherever the next fill fails to write."""
        native.set_all(self.x, self.case.numbers[0] if self.case.input == X_IS_INPUT else math.nan)

    def is_refused(self) -> bool:
        return bool(c.CFUNCTYPE(c.c_int, c.c_void_p)(self.case.fill)(c.byref(self)))
