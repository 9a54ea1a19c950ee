"""A generator's state, in the form of NumPy's BitGenerator."""

import copy
import operator
import secrets
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence, SeedlessSeedSequence

from cumatrix import _core
from cumatrix._arguments import check_option, unsigned
from cumatrix._arrays import streams
from cumatrix._arrays.view import HOST, shape_of
from cumatrix._methods.integers import BITS

_FEWEST_RAW_TO_FILL = 64  # below this, NumPy's loop over single values is quicker
DEFAULT_ENGINE = "philox"
_OF_INTEGERS_SEQUENCE = 1 << 63  # in a state's count of children; see _integers_sequence
_DEFAULT_POOL_SIZE = np.random.SeedSequence(0).pool_size
_spawn_lock = threading.RLock()
_SEEDLESS: Any = SeedlessSeedSequence()
_capsule_of = vars(np.random.BitGenerator)["capsule"].__get__


class _OwnSequence(np.random.SeedSequence):
    """One that follows from a generator's seed and stream, so that only its count need be saved.

    Its children seed generators, whose own children follow from their seeds and streams in turn.
    """


# What is saved of a generator's children: the user's SeedSequence, or else their count.
Lineage = np.random.SeedSequence | int


def _is_of_one_integer(seed: Any) -> bool:
    """Whether it is a SeedSequence that stands for an integer seed, as NumPy's of one does."""
    if not isinstance(seed, np.random.SeedSequence) or seed.spawn_key:
        return False
    is_integer = isinstance(seed.entropy, (int, np.integer)) and int(seed.entropy) < 2**64
    return is_integer and seed.pool_size == _DEFAULT_POOL_SIZE


def _key_of_stream(stream: int) -> tuple[int, ...]:
    """Other streams than 0 descend from a child that spawning never reaches."""
    return (2**32 - 1, stream) if stream else ()


def _integers_sequence(seed: int, stream: int, children: int = 0) -> np.random.SeedSequence:
    """The parent of the children, for a generator that SeedSequence(seed) seeded.

    An _OwnSequence could not serve, as its children are the grandchildren of SeedSequence(seed).
    """
    key = _key_of_stream(stream)
    return np.random.SeedSequence(seed, spawn_key=key, n_children_spawned=children)


def _seed_and_stream(seed: Any) -> tuple[int, int]:
    """From anything that seeds numpy.random.default_rng. Only what is too wide is hashed."""
    if type(seed) is int and 0 <= seed < 2**64:
        return seed, 0
    if seed is None:
        return secrets.randbits(64), 0
    if _is_of_one_integer(seed):
        seed = seed.entropy
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, (np.random.Generator, np.random.RandomState)):
        words = np.frombuffer(seed.bytes(12), "<u4")
    elif isinstance(seed, ISeedSequence):
        words = seed.generate_state(3)
    elif hasattr(seed, "__index__") and np.ndim(seed) == 0 and int(seed) < 2**64:
        if (number := operator.index(seed)) < 0:
            raise ValueError(f"seed is {number}; it cannot be negative")
        return number, 0
    else:
        words = np.random.SeedSequence(seed).generate_state(3)
    low, high, stream = np.asarray(words).tolist()
    return high << 32 | low, stream


def _engine_for(seed: Any, engine: str | None) -> str:
    """The one named, or else that of a generator of ours that serves as the seed."""
    if engine is not None:
        check_option("engine", engine, DEFAULT_ENGINE, "xoshiro")
        return engine
    source = getattr(seed, "bit_generator", seed)
    return source.engine if isinstance(source, BitGenerator) else DEFAULT_ENGINE


def _only_on_the_host(name: str) -> property:
    inherited = getattr(np.random.BitGenerator, name).__get__

    def get(self: "BitGenerator") -> Any:
        self._check_on_host()
        return inherited(self)

    return property(get)


class BitGenerator(np.random.BitGenerator):
    """Gives NumPy's own samplers the words of Generator.bits, one position each."""

    def __init__(
        self, seed: Any = None, stream: int = 0, _device: int = HOST, *, engine: str | None = None
    ) -> None:
        np.random.BitGenerator.__init__(self, _SEEDLESS)
        is_xoshiro = _engine_for(seed, engine) == "xoshiro"
        is_parent = isinstance(seed, np.random.SeedSequence) and type(seed) is not _OwnSequence
        # The streams of one sequence each need children of their own.
        self._sequence: np.random.SeedSequence | None = seed if is_parent and stream == 0 else None
        number, own_stream = _seed_and_stream(seed)
        if stream != 0:
            own_stream ^= unsigned("stream", stream, 32)
            if _is_of_one_integer(seed):
                self._sequence = _integers_sequence(number, own_stream)
        self._state = _core.State(number, own_stream, _device, is_xoshiro)
        if _device == HOST:
            self._state.serve(_capsule_of(self))

    def _check_on_host(self) -> None:
        if self._state.device != HOST:
            raise TypeError("a capturable generator's bits are on a GPU, out of NumPy's reach")

    capsule = _only_on_the_host("capsule")
    cffi = _only_on_the_host("cffi")
    ctypes = _only_on_the_host("ctypes")

    def random_raw(self, size: Any = None, output: bool = True) -> Any:
        """Two words a value, the first in its low half."""
        self._check_on_host()
        if size is None or not output or (type(size) is int and size < _FEWEST_RAW_TO_FILL):
            return super().random_raw(size, output)  # type: ignore[call-overload]
        words = self._state.draw(BITS, HOST, (*shape_of(size), 2), np.int32, None, None, None)
        return words.view(np.uint64)[..., 0]

    def _writing(self) -> AbstractContextManager[None]:
        device = self._state.device
        return nullcontext() if device == HOST else streams.in_order_with(generator=device)

    def _wait_for_replays(self) -> None:
        """A graph may have been replayed on any stream."""
        if (device := self._state.device) != HOST:
            _core.wait_for(device, streams.current_stream(device)[0])

    def _fields(self) -> tuple[int, int, int, str]:
        self._wait_for_replays()
        return self._state.fields()

    @property
    def engine(self) -> str:
        return self._fields()[3]

    def _save(self) -> tuple[str, Lineage]:
        """cu_rand_save's string, and the lineage."""
        self._wait_for_replays()
        text = self._state.save()
        if isinstance(self._sequence, _OwnSequence):
            return text, self._sequence.n_children_spawned
        return text, self._sequence or 0

    def _load(self, text: str, lineage: Lineage) -> None:
        loaded = BitGenerator(0)
        loaded._state.load(text)
        if not isinstance(lineage, int):
            loaded._sequence = lineage
        elif lineage > 0:
            loaded._sequence = loaded._own_sequence(lineage)
        self._copy_from(loaded)

    def _copy_from(self, other: "BitGenerator") -> None:
        if other._state.device != self._state.device:
            other._wait_for_replays()
        with self._writing():
            self._state.copy_from(other._state)
        self._sequence = copy.copy(other._sequence)

    def _own_sequence(self, children: int) -> _OwnSequence:
        seed, stream = self._fields()[:2]
        return _OwnSequence(seed, spawn_key=(stream,), n_children_spawned=children)

    def _has_integers_sequence(self) -> bool:
        sequence = self._sequence
        if sequence is None or not isinstance(sequence.entropy, (int, np.integer)):
            return False
        seed, stream = self._fields()[:2]
        return (sequence.entropy, sequence.spawn_key) == (seed, _key_of_stream(stream))

    def _resumed_lineage(self, seed: int, stream: int, count: int) -> Lineage:
        """A state holds no other SeedSequence, so the user's stays if it is of that stream."""
        if count & _OF_INTEGERS_SEQUENCE:
            return _integers_sequence(seed, stream, count ^ _OF_INTEGERS_SEQUENCE)
        given = self._sequence
        if (
            given is None
            or isinstance(given, _OwnSequence)
            or self._has_integers_sequence()
            or (seed, stream) != self._fields()[:2]
        ):
            return count
        options = {**given.state, "n_children_spawned": count}
        return np.random.SeedSequence(**options)  # type: ignore[arg-type]

    @property
    def seed_seq(self) -> np.random.SeedSequence:
        """The parent of the children's seeds: the SeedSequence that was the seed, if one was."""
        with _spawn_lock:
            self._sequence = self._sequence or self._own_sequence(0)
            return self._sequence

    _seed_seq = seed_seq

    def _child_seeds(self, n_children: int) -> list[np.random.SeedSequence]:
        count = unsigned("n_children", n_children, 32)
        with _spawn_lock:
            return self.seed_seq.spawn(count)

    def spawn(self, n_children: int) -> list["BitGenerator"]:
        engine = self.engine
        return [type(self)(seed, engine=engine) for seed in self._child_seeds(n_children)]

    @property
    def state(self) -> Mapping[str, Any]:
        """Its entry "state" is Generator.state."""
        text, lineage = self._save()
        children = lineage if isinstance(lineage, int) else lineage.n_children_spawned
        if count := children | _OF_INTEGERS_SEQUENCE * self._has_integers_sequence():
            text = f"cumatrix2{text.removeprefix('cumatrix1')}-{count:016x}"
        return {"bit_generator": "cumatrix", "state": text}

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"state is a {type(value).__name__}; it must be a dict")
        if value.get("bit_generator") != "cumatrix":
            raise ValueError(f"the state is of {value.get('bit_generator')}, not of cumatrix")
        if not isinstance(text := value.get("state"), str):
            raise TypeError(f"state is {text!r}; it must be a string")
        (parsed := _core.State(0, 0)).load(text)  # it refuses a damaged one
        version, *_, last = text.strip().split("-")
        count = int(last, 16) if version == "cumatrix2" else 0
        self._load(text, self._resumed_lineage(*parsed.fields()[:2], count))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), self._save()

    def __setstate__(self, saved: tuple[str, Lineage]) -> None:
        self._load(*saved)
