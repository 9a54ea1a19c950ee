"""A generator's state, in the form of NumPy's BitGenerator."""

import copy
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence, SeedlessSeedSequence

from cumatrix import _core
from cumatrix._arguments import unsigned
from cumatrix._arrays import streams
from cumatrix._arrays.view import HOST

_spawn_lock = threading.RLock()


def _seed_and_stream(seed: Any) -> tuple[int, int]:
    """From anything that seeds numpy.random.default_rng. Only what is too wide is hashed."""
    if seed is None:
        return secrets.randbits(64), 0
    is_root = isinstance(seed, np.random.SeedSequence) and not seed.spawn_key
    if is_root and isinstance(seed.entropy, (int, np.integer)):
        seed = seed.entropy
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, (np.random.Generator, np.random.RandomState)):
        words = np.frombuffer(seed.bytes(12), "<u4")
    elif isinstance(seed, ISeedSequence):
        words = seed.generate_state(3)
    elif hasattr(seed, "__index__") and np.ndim(seed) == 0 and int(seed) < 2**64:
        return unsigned("seed", seed, 64), 0
    else:
        words = np.random.SeedSequence(seed).generate_state(3)
    low, high, stream = map(int, words)
    return high << 32 | low, stream


def _only_on_the_host(name: str) -> property:
    def get(self: "BitGenerator") -> Any:
        if self._state.device != HOST:
            raise TypeError("a capturable generator's bits are on a GPU, out of NumPy's reach")
        return getattr(super(BitGenerator, self), name)

    return property(get)


class BitGenerator(np.random.BitGenerator):
    """Gives NumPy's own samplers the words of Generator.bits, one position each."""

    def __init__(self, seed: Any = None, stream: int = 0, *, _device: int = HOST) -> None:
        super().__init__(SeedlessSeedSequence())  # type: ignore[arg-type]
        seed, own_stream = _seed_and_stream(seed)
        self._state = _core.State(seed, own_stream ^ unsigned("stream", stream, 32), _device)
        self._sequence: np.random.SeedSequence | None = None
        if _device == HOST:
            self._state.serve(super().capsule)

    capsule = _only_on_the_host("capsule")
    cffi = _only_on_the_host("cffi")
    ctypes = _only_on_the_host("ctypes")
    random_raw = _only_on_the_host("random_raw")

    def _writing(self) -> AbstractContextManager[None]:
        device = self._state.device
        return nullcontext() if device == HOST else streams.in_order_with(generator=device)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """A graph may have been replayed on any stream."""
        if (device := self._state.device) != HOST:
            _core.wait_for(device, streams.current_stream(device)[0])
        yield

    def _fields(self) -> tuple[int, int, int]:
        with self._reading():
            return self._state.fields()

    def _save(self) -> tuple[str, int]:
        """cu_rand_save's string, and the count of children."""
        with self._reading():
            return self._state.save(), self._sequence.n_children_spawned if self._sequence else 0

    def _load(self, text: str, children: int) -> None:
        loaded = BitGenerator(0)
        loaded._state.load(text)
        if children:
            loaded._sequence = loaded._new_sequence(children)
        self._copy_from(loaded)

    def _copy_from(self, other: "BitGenerator") -> None:
        stays = other._state.device in (HOST, self._state.device)
        with nullcontext() if stays else other._reading(), self._writing():
            self._state.copy_from(other._state)
        self._sequence = copy.copy(other._sequence)

    def _new_sequence(self, children: int) -> np.random.SeedSequence:
        seed, stream, _ = self._fields()
        return np.random.SeedSequence(seed, spawn_key=(stream,), n_children_spawned=children)

    @property
    def seed_seq(self) -> np.random.SeedSequence:
        """The parent of the sequences that seed this generator's children."""
        with _spawn_lock:
            self._sequence = self._sequence or self._new_sequence(0)
            return self._sequence

    _seed_seq = seed_seq

    def _child_seeds(self, n_children: int) -> list[np.random.SeedSequence]:
        count = unsigned("n_children", n_children, 32)
        with _spawn_lock:
            return self.seed_seq.spawn(count)

    def spawn(self, n_children: int) -> list["BitGenerator"]:
        return [type(self)(seed) for seed in self._child_seeds(n_children)]

    @property
    def state(self) -> Mapping[str, Any]:
        """Its entry "state" is Generator.state."""
        text, children = self._save()
        if children:
            text = f"cumatrix2{text.removeprefix('cumatrix1')}-{children:016x}"
        return {"bit_generator": "cumatrix", "state": text}

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"state is a {type(value).__name__}; it must be a dict")
        if value.get("bit_generator") != "cumatrix":
            raise ValueError(f"the state is of {value.get('bit_generator')}, not of cumatrix")
        text = value["state"]
        _core.State(0, 0).load(text)  # it refuses a damaged one
        version, *_, last = text.strip().split("-")
        self._load(text, int(last, 16) if version == "cumatrix2" else 0)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), self._save()

    def __setstate__(self, saved: tuple[str, int]) -> None:
        self._load(*saved)
