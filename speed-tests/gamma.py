"""Times gamma draws from Python beside NumPy and PyTorch, waiting after each call."""

import argparse
import importlib.util
import math
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import cumatrix

SHAPE, SCALE = 2.0, 2.0
THRESHOLDS = (0.1, 0.2, 0.5, 0.7)
ROUNDS = 10


class Library(NamedTuple):
    name: str
    draw: Callable[[], Any]
    wait: Callable[[], None] = lambda: None
    to_numpy: Callable[[Any], Any] = np.asarray


def libraries_on(device: str, size: int, dtype: str, threads: int) -> Iterator[Library]:
    rng = cumatrix.Generator(1, device=device)
    ours = Library("cumatrix", lambda: rng.gamma(SHAPE, SCALE, size, dtype))
    yield ours if device == "cpu" else ours._replace(wait=cumatrix.synchronize)

    if device == "cpu":
        theirs = np.random.default_rng(1)
        kind: Any = np.dtype(dtype)
        yield Library("NumPy", lambda: SCALE * theirs.standard_gamma(SHAPE, size, kind))

    if importlib.util.find_spec("torch") is None:
        print("PyTorch is not installed")
        return
    import torch

    if device == "cpu" or torch.cuda.is_available():
        torch.set_num_threads(threads)
        torch.manual_seed(1)
        shapes = torch.full((size,), SHAPE, dtype=getattr(torch, dtype), device=device)
        # What torch.distributions.Gamma calls, without that class's overhead.
        library = Library("PyTorch", lambda: torch._standard_gamma(shapes).mul_(SCALE))
        library = library._replace(to_numpy=lambda tensor: tensor.cpu().numpy())
        yield library if device == "cpu" else library._replace(wait=torch.cuda.synchronize)


def milliseconds_a_call(library: Library, calls: int) -> float:
    draw, wait = library.draw, library.wait
    start = time.perf_counter()
    for _ in range(calls):
        draw()
        wait()
    return 1e3 * (time.perf_counter() - start) / calls


def print_row(name: str, timing: str, figures: list[float]) -> None:
    print(f"{name:10}{timing:>20}" + "".join(f"{figure:9.4f}" for figure in figures))


def compare(libraries: list[Library], calls: int) -> None:
    for library in libraries:
        milliseconds_a_call(library, 10)
    rounds = [
        [milliseconds_a_call(library, math.ceil(calls / ROUNDS)) for library in libraries]
        for _ in range(ROUNDS)
    ]
    times = np.median(rounds, axis=0)

    titles = ["mean", "std-dev", *(f"> {threshold}" for threshold in THRESHOLDS)]
    print(f"{'':10}{'ms a call':>10}{'speed-up':>10}" + "".join(f"{title:>9}" for title in titles))
    for library, milliseconds in zip(libraries, times, strict=True):
        x = library.to_numpy(library.draw()).astype(np.float64)
        shares = [np.mean(x > threshold) for threshold in THRESHOLDS]
        timing = f"{milliseconds:10.4f}{milliseconds / times[0]:9.1f}x"
        print_row(library.name, timing, [x.mean(), x.std(), *shares])
    tails = [(1 + t / SCALE) * math.exp(-t / SCALE) for t in THRESHOLDS]  # for a shape of 2
    print_row("exact", "", [SHAPE * SCALE, math.sqrt(SHAPE) * SCALE, *tails])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--size", type=int, default=65536, help="values a call")
    parser.add_argument("--calls", type=int, default=1000, help="calls a library")
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32", help="type")
    parser.add_argument("--threads", type=int, default=1, help="CPU threads; NumPy uses one")
    options = parser.parse_args()
    if min(options.size, options.calls, options.threads) < 1:
        parser.error("the size, calls and threads must be positive")

    cumatrix.set_threads(options.threads)
    print(f"{options.size} {options.dtype} values a call, of shape {SHAPE} and scale {SCALE}")
    print("The speed-up is that of cumatrix over each row.")
    for device in ["cpu", "cuda"] if cumatrix.gpu_count() else ["cpu"]:
        print("\nGPU" if device == "cuda" else f"\nCPU, threads: {options.threads}")
        compare(
            list(libraries_on(device, options.size, options.dtype, options.threads)), options.calls
        )


if __name__ == "__main__":
    main()
