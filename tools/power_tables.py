"""Prints cumatrix/kernels/power_tables.h. Needs mpmath."""

import mpmath as mp
from coefficients import Number, show

SIZE = 16


def nearest(value: Number, bits: int) -> Number:
    with mp.workprec(bits):
        return +value


def show_precision(bits: int, digits: int, log_places: int) -> None:
    centres = [mp.mpf(24 + j) / 32 if j < 8 else mp.mpf(8 + j) / 16 for j in range(SIZE)]
    logs = [mp.log(centre) for centre in centres]
    short = [mp.nint(value * 2**log_places) / 2**log_places for value in logs]
    rests = [value - high for value, high in zip(logs, short, strict=True)]
    roots = [2 ** (mp.mpf(j) / SIZE) for j in range(SIZE)]
    errors = [root / nearest(root, digits) - 1 for root in roots]
    # A number's bits fall by j / 16 of a binade; below 1, that is half as far in value.
    lowered = [nearest(root, digits) - mp.mpf(j) / SIZE for j, root in enumerate(roots)]
    lowered = [(1 + value) / 2 if value < 1 else value for value in lowered]
    show("power_tables", short + rests + lowered + errors, bits, "LOOK_UP_TABLE Scalar")


def main() -> None:
    print("/* Made by `python3 tools/power_tables.py | clang-format`. power.h explains them. */")
    print("#ifndef CUMATRIX_KERNELS_POWER_TABLES_H\n#define CUMATRIX_KERNELS_POWER_TABLES_H\n")
    print('#include "base/lanes/lanes.h"\n\n#if LANE_BITS == 32')
    show_precision(32, digits=24, log_places=17)
    print("#else")
    show_precision(64, digits=53, log_places=42)
    print("#endif\n\n#endif")


if __name__ == "__main__":
    main()
