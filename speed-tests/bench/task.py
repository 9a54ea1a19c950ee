"""What a row of the benchmark asks for."""

from dataclasses import dataclass

from native import Layout

NUMPY, TORCH, MKL, MKL_PHILOX = "NumPy", "PyTorch", "MKL", "MKL Philox"
CURAND, KALDI, CUBLAS = "cuRAND", "Kaldi's cuRAND", "cuBLAS"
GSL, PHILOX, PHILOX_VECTOR = "GSL", "cuRAND Philox", "cuRAND Philox by vectors"
XORWOW = "cuRAND XORWOW, a seed a thread"
SCIPY, SOBOL = "SciPy", "Sobol"
# A peer's name starts with one of these.
PEERS = (NUMPY, SCIPY, TORCH, MKL, CURAND, KALDI, CUBLAS, GSL, "cuSOLVER", "hand-written")
MEMORY, LAUNCH = "memory limit", "empty launch"

# Ways to call a fill, other than plainly from C.
FRESH, CHANGING = "new generator", "changing parameter"
PYTHON, WAITING = "from Python", "from Python, waiting"
ALONE_IN_GRAPH, MANY_IN_GRAPH = "alone in a graph", "100 in a graph"
CHANNELS_LAST, TRANSPOSED = "from Python, channels-last", "from Python, transposed"
BROADCAST_SCALE, COLUMN_SHARD = "from Python, broadcast scale", "from Python, column shard"
DRAWN = "single draws"  # by <cumatrix/draw.h>, in place of a fill
METHOD = "a method"  # of Python's Generator; the work is the text of a call

PROGRAM, OTHER_VERSIONS = "whole program", "other versions"


@dataclass(frozen=True)
class Task:
    work: str  # a name in one of the speed tests' tables
    dtype: str
    layout: Layout
    on_gpu: bool = False
    threads: int = 1
    depth: int = 0  # the length of the rows that a product or a distance pairs
    isa: str = ""  # by default the best
    xoshiro: bool = False
    position: int = 0  # of the generator
    parameters: tuple[float, ...] = ()  # in place of the table's
    manner: str = ""

    def __str__(self) -> str:
        work = self.work
        if self.manner == PROGRAM:
            return work
        if self.manner == METHOD:
            return f"{work}, n = {self.layout}" if self.layout.elements > 1 else work
        if self.parameters:
            work = f"{work.split('(')[0]}({','.join(f'{p:g}' for p in self.parameters)})"
        notes: list[object] = [self.depth and f"{self.depth} deep"]
        notes += [self.xoshiro and "xoshiro", self.manner, self.isa]
        notes += [self.position and f"position {self.position}"]
        notes.append(self.threads > 1 and f"{self.threads} threads")
        return ", ".join([f"{work} {self.dtype} {self.layout}", *map(str, filter(None, notes))])


@dataclass(frozen=True)
class Row:
    task: Task
    beside: tuple[str, ...] = (NUMPY, TORCH)  # peers and limits; those that cannot run are left out
    baseline: tuple[str, Task] | None = None  # other work of our own to compare with, and its name

    def __str__(self) -> str:
        return f"{'gpu' if self.task.on_gpu else 'cpu'} {self.task}"
