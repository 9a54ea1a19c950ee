"""Prints cumatrix/kernels/special/coefficients.h. Needs mpmath.

The header that uses each table says what it approximates. Those of the normal quantile are part of
the definition of Sobol Gaussians.
"""

from functools import cache

import mpmath as mp
from coefficients import Function, Number, minimax, show

LN_2 = mp.log(2)
SAMPLES = 120


def relative(function: Function, lo: Number, hi: Number, terms: int) -> list[Number]:
    function = cache(function)
    return minimax(function, lambda x: 1 / function(x), lo, hi, terms)


def rational(
    target: Function, weight: Function, points: list[Number], terms: int
) -> tuple[list[Number], list[Number]]:
    """P / Q, where Q(0) is 1 and Q has one term more than P, for the least weighted squared error.

    Sanathanan and Koerner's iteration: each round divides the linear problem by the last Q.
    """
    samples = [(x, target(x), weight(x)) for x in points]
    below = [mp.mpf(1)]
    for _ in range(5):
        rows, values = [], []
        for x, y, importance in samples:
            scale = importance / mp.polyval(below[::-1], x)
            powers = [scale * x**k for k in range(terms + 1)]
            rows.append(powers[:-1] + [-y * power for power in powers[1:]])
            values.append(scale * y)
        fit = list(mp.qr_solve(mp.matrix(rows), mp.matrix(values))[0])
        below = [mp.mpf(1), *fit[terms:]]
    return fit[:terms], below


def log_spaced(lo: Number, hi: Number) -> list[Number]:
    """Chebyshev's points in log x."""
    return [lo * (hi / lo) ** mp.sinpi((i + 0.5) / (2 * SAMPLES)) ** 2 for i in range(SAMPLES)]


def depth_of_tail(p: Number) -> Number:
    """The a with Phi(-a) = p."""
    return mp.findroot(lambda a: mp.log(mp.ncdf(-a) / p), mp.sqrt(-2 * mp.log(2 * p)))


def show_normal_quantile(bits: int, central_terms: int, tail_terms: int) -> None:
    def central(u: Number) -> Number:
        distance = mp.sqrt(1 / mp.mpf(4) - mp.exp(u) / 32)
        return mp.sqrt(2) * mp.erfinv(2 * distance) / distance

    def tail(v: Number) -> Number:
        w = 32 * mp.exp(v)
        return depth_of_tail(mp.exp(-w)) / mp.sqrt(w)

    deepest = (149 if bits == 32 else 1074) * LN_2
    show("quantile_central_series", relative(central, -5 * LN_2, 3 * LN_2, central_terms), bits)
    show(
        "quantile_tail_series",
        relative(tail, mp.log(6.9 / 32), mp.log(deepest / 32), tail_terms),
        bits,
    )


def show_normal_cdf(bits: int, terms: int) -> None:
    def hazard(a: Number) -> Number:
        return mp.npdf(a) / mp.ncdf(-a)

    points = [x - 3 for x in log_spaced(mp.mpf(3), 3 + (14.3 if bits == 32 else 38.6))]
    above, below = rational(lambda a: hazard(a) - a, lambda a: 1 / hazard(a), points, terms)
    show("hazard_numerator", [hazard(0), *above[1:]], bits)  # so that Phi(0) is exactly 1/2
    show("hazard_denominator", below, bits)


def show_log_gamma(bits: int, terms: int, stirling_terms: int) -> None:
    def between_zeros(x: Number) -> Number:
        return mp.loggamma(x) / ((x - 1) * (x - 2))

    def stirling_rest(square: Number) -> Number:
        x = 1 / mp.sqrt(square)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    middle = mp.mpf(1.5)
    above, below = rational(
        lambda x: (between_zeros(x) - between_zeros(middle)) / (x - middle),
        lambda x: (abs(x - middle) + 0.1) / between_zeros(x),
        log_spaced(mp.mpf(0.5), 4),
        terms,
    )
    show("log_gamma_numerator", above, bits)
    show("log_gamma_denominator", below, bits)
    show(
        "stirling_series", minimax(stirling_rest, mp.sqrt, 0, 1 / mp.mpf(16), stirling_terms), bits
    )


def show_trigonometry(bits: int, sine_terms: int, cosine_terms: int) -> None:
    def sine_rest(square: Number) -> Number:
        return (mp.sinc(mp.sqrt(square)) - 1) / square

    def cosine_rest(square: Number) -> Number:
        return (mp.cos(mp.sqrt(square)) - 1) / square

    corner = (mp.pi / 4 + (0.01 if bits == 32 else 1e-4)) ** 2  # the quadrant is only estimated
    show("sine_rest_series", minimax(sine_rest, lambda z: z, 0, corner, sine_terms), bits)
    show("cosine_rest_series", minimax(cosine_rest, lambda z: z, 0, corner, cosine_terms), bits)
    parts: list[Number] = []
    for _ in range(3):
        rest = mp.pi / 2 - sum(parts)
        with mp.workprec(24 if bits == 32 else 53):
            parts.append(+rest)
    show("half_pi_parts", parts, bits)


def show_two_over_pi(words: int) -> None:
    with mp.workprec(64 * words + 64):
        digits = f"{int(mp.ldexp(2 / mp.pi, 64 * (words - 1))):0{16 * words}x}"
    texts = [f"0x{digits[i : i + 16]}" for i in range(0, len(digits), 16)]
    print(f"LOOK_UP_TABLE uint64_t two_over_pi_bits[] = {{{', '.join(texts)}}};")


def main() -> None:
    guard = "CUMATRIX_KERNELS_SPECIAL_COEFFICIENTS_H"
    print(
        "/* Made by `python3 tools/special_coefficients.py | clang-format`. Lowest power first. */"
    )
    print(f'#ifndef {guard}\n#define {guard}\n\n#include "base/lanes/lanes.h"\n')
    print("#if LANE_BITS == 32")
    show_normal_quantile(32, central_terms=11, tail_terms=9)
    show_normal_cdf(32, terms=5)
    show_log_gamma(32, terms=4, stirling_terms=3)
    show_trigonometry(32, sine_terms=3, cosine_terms=4)
    print("#else")
    show_normal_quantile(64, central_terms=24, tail_terms=22)
    show_normal_cdf(64, terms=10)
    show_log_gamma(64, terms=9, stirling_terms=9)
    show_trigonometry(64, sine_terms=6, cosine_terms=7)
    print("#endif")
    show_two_over_pi(words=20)
    print("\n#endif")


if __name__ == "__main__":
    main()
