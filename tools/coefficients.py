"""Prints base/lanes/coefficients.h. Needs mpmath. The output is part of the stream's definition."""

from collections.abc import Callable
from typing import Any

import mpmath as mp

Number = Any
Function = Callable[[Number], Number]
GRID = 1500
mp.mp.dps = 60


def minimax(target: Function, weight: Function, lo: Number, hi: Number, terms: int) -> list[Number]:
    """Remez's exchange: the polynomial with the least weighted error on [lo, hi]."""
    grid = [lo + (hi - lo) * (1 - mp.cospi((i + 0.5) / GRID)) / 2 for i in range(GRID)]
    points = [(x, target(x), abs(weight(x))) for x in grid]
    chosen = [round((GRID - 1) * (i + 0.3) / (terms + 0.7)) for i in range(terms + 1)]
    for _ in range(12):
        rows = [
            [points[i][0] ** k for k in range(terms)] + [(-1) ** n / points[i][2]]
            for n, i in enumerate(chosen)
        ]
        fit = list(mp.lu_solve(mp.matrix(rows), mp.matrix([points[i][1] for i in chosen])))[:-1]
        errors = [(mp.polyval(fit[::-1], x) - y) * w for x, y, w in points]
        chosen = [0]
        for i, error in enumerate(errors):
            if error * errors[chosen[-1]] < 0:
                chosen.append(i)
            elif abs(error) > abs(errors[chosen[-1]]):
                chosen[-1] = i
        while len(chosen) > terms + 1:
            chosen.pop(0 if abs(errors[chosen[0]]) < abs(errors[chosen[-1]]) else -1)
    return fit


def after_one(function: Function, lo: Number, hi: Number, terms: int) -> list[Number]:
    """Fits a function that is 1 at 0, keeping that exact, for the least relative error."""
    rest = minimax(lambda x: (function(x) - 1) / x, lambda x: x / function(x), lo, hi, terms - 1)
    return [mp.mpf(1), *rest]


def show(name: str, values: list[Number], bits: int, declared: str = "LANE_TABLE Scalar") -> None:
    with mp.workprec(24 if bits == 32 else 53):
        texts = [float(+value).hex() for value in values]
    short = [
        text.split("p")[0].rstrip("0").rstrip(".") + "p" + text.split("p")[1] for text in texts
    ]
    print(f"{declared} {name}[] = {{{', '.join(short)}}};")


def sine_over_angle(square: Number) -> Number:
    return mp.sinpi(mp.sqrt(square)) / mp.sqrt(square)


def atanh_over_argument(square: Number) -> Number:
    return mp.atanh(mp.sqrt(square)) / mp.sqrt(square)


def show_precision(bits: int, log_terms: int, exp_terms: int, trig_terms: int) -> None:
    root, reach, corner = mp.sqrt(2), mp.log(2) / 2 + 1e-4, mp.mpf(1) / 16
    if bits == 32:
        logarithm = after_one(lambda f: mp.log1p(f) / f, 1 / root - 1, root - 1, log_terms)
    else:
        halved = after_one(atanh_over_argument, 0, (3 - 2 * root) ** 2, log_terms)
        logarithm = [2 * value for value in halved]
    exponential = after_one(lambda x: mp.expm1(x) / x, -reach, reach, exp_terms)
    sine = minimax(sine_over_angle, lambda z: 1 / sine_over_angle(z), 0, corner, trig_terms)
    cosine = after_one(lambda z: mp.cospi(mp.sqrt(z)), 0, corner, trig_terms)
    show("log_series", logarithm, bits)
    show("exp_series", exponential, bits)
    show("sine_series", sine, bits)
    show("cosine_series", cosine, bits)


def stirling_error(n: int) -> Number:
    return mp.loggamma(n) - (n - mp.mpf(0.5)) * mp.log(n) + n - mp.log(2 * mp.pi) / 2


def main() -> None:
    print("/* Made by `python3 tools/coefficients.py | clang-format`. Lowest power first. */")
    print(
        "#ifndef CUMATRIX_BASE_LANES_COEFFICIENTS_H\n#define CUMATRIX_BASE_LANES_COEFFICIENTS_H\n"
    )
    print('#include "base/lanes/lanes.h"\n\n#if LANE_BITS == 32')
    show_precision(32, log_terms=9, exp_terms=6, trig_terms=4)
    print("#else")
    show_precision(64, log_terms=8, exp_terms=11, trig_terms=7)
    print("#endif")
    show("stirling_errors", [stirling_error(k + 1) for k in range(16)], 64, "LANE_TABLE double")
    print("\n#endif")


if __name__ == "__main__":
    main()
