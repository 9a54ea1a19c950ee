"""A matrix operation of speed-tests/operations.h, by cumatrix and by its peers."""

import ctypes as c
import itertools
from functools import cache
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import machine
import native
import numpy as np
from native import Array, CuMatrix, CuRand, CuVector, fields, library
from operation_peers import FORMS, Forms
from task import CUBLAS, NUMPY, TORCH, Task
from timing import Implementation, python_loop

# Relative error, in norm. That for float is loose because the peers accumulate in float.
TOLERANCES = {"float": 1e-3, "double": 1e-9}


class Operation(c.Structure):
    _fields_ = fields(name=c.c_char_p, work=c.c_void_p, terms=c.c_double, matrices=c.c_int)
    _fields_ += fields(row_vectors=c.c_int, col_vectors=c.c_int, needs_square=c.c_bool)


class AxisVectors(c.Structure):
    _fields_ = fields(ones=CuVector, result=CuVector, index=CuVector, shuffle=CuVector)


class CuMoments(c.Structure):
    _fields_ = fields(count=c.c_int64, mean=c.c_double, stddev=c.c_double, range=c.c_double * 2)


class Operands(c.Structure):
    _fields_ = fields(c=CuMatrix, a=CuMatrix, b=CuMatrix, transposed=CuMatrix, covariance=CuMatrix)
    _fields_ += fields(probabilities=CuMatrix, mask=CuMatrix)
    _fields_ += fields(rows=AxisVectors, cols=AxisVectors, number=c.c_double, position=c.c_int64)
    _fields_ += fields(moments=CuMoments, truth=c.c_bool, rng=CuRand, shape=c.c_int64 * 5)
    _fields_ += fields(status=c.c_int, storage_count=c.c_int, storage=CuMatrix * 16)

    def __del__(self) -> None:
        library().operands_free(c.byref(self))


@cache
def operations() -> dict[str, Any]:
    first = c.pointer(Operation.in_dll(library(), "operations"))
    rows = itertools.takewhile(lambda row: row.name, (first[i] for i in itertools.count()))
    return {row.name.decode(): row for row in rows}


def viewed(operand: Any, view_as: Any) -> Any:
    """A struct of operands, with arrays or tensors in place of its matrices and vectors."""
    if isinstance(operand, CuVector):
        return view_as(operand.as_matrix())[:, 0]
    if isinstance(operand, CuMatrix):
        return operand.data and view_as(operand)
    if isinstance(operand, (Operands, AxisVectors)):
        names = [field[0] for field in operand._fields_ if field[0] not in ("storage", "shape")]
        return SimpleNamespace(**{name: viewed(getattr(operand, name), view_as) for name in names})
    return None


class OperationJob:
    def __init__(self, task: Task) -> None:
        self.task, self.operands = task, Operands()
        op = self.operation = operations()[task.work]
        self.forms = FORMS.get(task.work, Forms("c", None))
        rows, cols = task.layout.rows, task.layout.cols
        shape, code = task.layout.as_shape(task.depth), list(native.TYPES).index(task.dtype)
        native.call("operands_init", c.byref(self.operands), shape, code)
        moved = op.matrices * rows * cols + op.row_vectors * rows + op.col_vectors * cols
        moved *= native.TYPES[task.dtype].itemsize
        self.bytes_written = moved // op.matrices if moved and self.forms.result == "c" else 0
        self.bytes_read = moved - self.bytes_written
        self.expected: Array | None = None

    def outcome(self, work: Any, is_peer: bool) -> Array:
        library().operands_reset(c.byref(self.operands))
        returned = work()
        ours = attrgetter(self.forms.result)(self.operands)
        if isinstance(ours, CuVector):
            ours = ours.as_matrix()
        if not isinstance(ours, CuMatrix):
            return np.array(returned if is_peer else ours, float)
        if is_peer:
            return native.corner_of_array(returned, ours.rows, ours.cols)
        return native.corner_of_view(ours)

    def is_right(self, work: Any, is_peer: bool) -> bool:
        """Beside NumPy's result, or PyTorch's on the GPU. With neither, it must only be finite."""
        got = self.outcome(work, is_peer)
        if self.expected is None:
            reference = self.torch_work() if self.task.on_gpu else self.numpy_work()
            self.expected = self.outcome(reference, is_peer=True) if reference else got
        # Not np.linalg.norm, whose BLAS threads would go on spinning during the timing.
        limit = TOLERANCES[self.task.dtype] ** 2 * np.square(self.expected).sum()
        return bool(np.square(got - self.expected).sum() <= limit)

    def from_c(self, name: str, work: Any) -> list[Implementation]:
        run = native.c_loop(work, self.operands)
        return [Implementation(name, run, lambda: self.is_right(lambda: run(1), is_peer=False))]

    def from_python(self, name: str, work: Any) -> list[Implementation]:
        peer = Implementation(name, python_loop(work), lambda: self.is_right(work, is_peer=True))
        return [peer] if work else []

    def numpy_work(self) -> Any:
        p, form = viewed(self.operands, machine.as_array), self.forms.numpy
        if self.forms.needs_scipy:  # loads SciPy's own BLAS in time for its threads to be limited
            machine.optional_module("scipy.linalg", "SciPy")
        p.xp, p.scipy = np, self.forms.needs_scipy and machine.optional_module("scipy", "SciPy")
        return (lambda: form(p)) if form and p.scipy is not None else None

    def torch_work(self) -> Any:
        torch, form = (
            machine.torch_for(self.operands.c.device),
            self.forms.torch or self.forms.numpy,
        )
        if not torch or not form:
            return None
        p = viewed(self.operands, machine.as_tensor)
        p.xp = torch
        return lambda: form(p)

    def ours(self) -> list[Implementation]:
        return self.from_c("cumatrix", c.c_void_p(self.operation.work))

    def numpy(self) -> list[Implementation]:
        return self.from_python(NUMPY, self.numpy_work())

    def torch(self) -> list[Implementation]:
        return self.from_python(TORCH, self.torch_work())

    def cublas(self) -> list[Implementation]:
        calls = machine.gpu_calls()
        return self.from_c(CUBLAS, calls.multiply_by_cublas) if calls else []
