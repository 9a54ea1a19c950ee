"""The Generator, and its state."""

import copy
from typing import Any

from numpy.random._generator import Generator as NumpyGenerator  # the public name may be patched

from cumatrix._arguments import unsigned
from cumatrix._arrays.view import HOST, device_index, device_name
from cumatrix._bit_generator import DEFAULT_ENGINE, BitGenerator
from cumatrix._methods.arrangements import Arrangements
from cumatrix._methods.distributions import Distributions
from cumatrix._methods.integers import Integers
from cumatrix._methods.kernels import Kernels
from cumatrix._methods.rows import Rows


class Generator(Distributions, Integers, Rows, Arrangements, Kernels, NumpyGenerator):  # type: ignore[misc]
    """A stream of random numbers that is the same on every device, and the same as in C.

    Parameters are numbers, or arrays that broadcast. The distributions also take:

    size    the result's shape; by default that of the parameters, so numbers give a number
    dtype   float64, float32, float16 or "bfloat16"; if discrete, also int64 (the default),
            int32 (that on a GPU, but for counts with no bound) or uint8
    out     a NumPy, PyTorch or CuPy array, or a Matrix, to fill in place and return
    device  "cpu" for a NumPy array; "cuda" or such as "cuda:1" for a Matrix
    part    such as numpy.s_[:, 8:16], to draw only that part of a result of shape size
    """

    __slots__ = ("_bits", "_device", "_state")  # quicker to read than a dictionary

    def __init__(
        self,
        seed: Any = None,
        stream: int = 0,
        *,
        device: Any = "cpu",
        capturable: bool = False,
        engine: str | None = None,
    ) -> None:
        """Each seed and stream is an independent sequence. With no seed, the system gives one.

        A capturable generator keeps its state on its GPU, so that a CUDA graph can hold its draws.
        The engine is "philox", the default, or "xoshiro", whose large fills are faster.
        """
        self._device = HOST if device == "cpu" else device_index(str(device))
        if capturable and self._device == HOST:
            raise ValueError('a capturable generator needs a GPU, such as device="cuda"')
        may_share = isinstance(seed, BitGenerator) and stream == 0 and not capturable
        if may_share and (engine is None or engine == seed.engine):
            bits = seed
        else:
            bits = BitGenerator(seed, stream, self._device if capturable else HOST, engine=engine)
        self._bits, self._state = bits, bits._state
        if self._state.device == HOST:
            NumpyGenerator.__init__(self, bits)

    @property
    def bit_generator(self) -> BitGenerator:
        """The same state, for code that is written for NumPy."""
        return self._bits

    _bit_generator = bit_generator

    @property
    def seed(self) -> int:
        return self._bits._fields()[0]

    @property
    def stream(self) -> int:
        return self._bits._fields()[1]

    @property
    def position(self) -> int:
        """The elements drawn or skipped so far."""
        return self._bits._fields()[2]

    @property
    def engine(self) -> str:
        """It is part of the state, so loading another state may change it."""
        return self._bits.engine

    @property
    def device(self) -> str:
        """Where results go, unless a call or its arrays say otherwise."""
        return device_name(self._device)

    @property
    def capturable(self) -> bool:
        return self._state.device != HOST

    @property
    def state(self) -> str:
        """The string of cu_rand_save, with what spawn needs to go on."""
        return str(self._bits.state["state"])

    @state.setter
    def state(self, text: str) -> None:
        self._bits.state = {"bit_generator": "cumatrix", "state": text}

    def copy_from(self, other: "Generator") -> None:
        """Takes the other's state. Between capturable generators, a graph can hold this too."""
        if not isinstance(other, Generator):
            raise TypeError(f"other is a {type(other).__name__}, not a cumatrix.Generator")
        self._bits._copy_from(other._bits)

    def skip(self, elements: int) -> None:
        """Advances as a draw of that many elements would."""
        with self._bits._writing():
            self._state.skip(unsigned("elements", elements, 64))

    def spawn(self, n_children: int) -> list["Generator"]:  # type: ignore[override]
        """New independent generators. This one's own numbers stay as they were."""
        # Defaults are left out, as a subclass's constructor may lack these options.
        options: dict[str, Any] = {"capturable": True} if self.capturable else {}
        if (engine := self.engine) != DEFAULT_ENGINE:
            options["engine"] = engine
        seeds = self._bits._child_seeds(n_children)
        return [type(self)(seed, 0, device=self.device, **options) for seed in seeds]

    def __reduce__(self) -> tuple[Any, ...]:
        """It holds the bit generator itself, so that generators that share one go on sharing."""
        return type(self), (0,), (self._bits, self._device, self.capturable)

    def __setstate__(self, saved: tuple[Any, ...]) -> None:  # type: ignore[override]
        if isinstance(saved[0], str):  # as 0.1.0 saved it
            text, device, children = saved
            (bits := BitGenerator(0))._load(text, children)
            saved = bits, device, False
        bits, device, capturable = saved
        seed = 0 if capturable else bits
        Generator.__init__(self, seed, device=device_name(device), capturable=capturable)
        if capturable:
            self._bits._copy_from(bits)

    def __copy__(self) -> "Generator":
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        seed, stream, position, engine = self._bits._fields()
        other_engine = "" if engine == DEFAULT_ENGINE else f" engine={engine!r}"
        return (
            f"<cumatrix.Generator seed={seed} stream={stream} position={position} "
            f"device={self.device!r}{other_engine}{' capturable' * self.capturable}>"
        )

    __str__ = __repr__


def default_rng(seed: Any = None, *, device: Any = None, engine: str | None = None) -> Generator:
    """As NumPy's. A cumatrix.Generator is returned itself, unless its device or engine differs."""
    if not isinstance(seed, Generator):
        return Generator(seed, device="cpu" if device is None else device, engine=engine)
    device = seed.device if device is None else device
    if device_index(str(device)) == seed._device and (engine is None or engine == seed.engine):
        return seed
    return Generator(seed.bit_generator, device=device, engine=engine)
