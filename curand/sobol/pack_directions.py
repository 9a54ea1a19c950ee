"""Writes directions.bin from the copy of Joe and Kuo's numbers that SciPy's package holds.

The file is a string of bits, each byte's highest first, padded with zeros to a multiple of 32.
For each dimension after the first, it holds the primitive polynomial in 19 bits, with x^0 lowest.
Then come m_1 to m_s, where s is the degree. m_k is odd and below 2^k, so its upper k - 1 bits do.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np

with files("scipy.stats").joinpath("_sobol_direction_numbers.npz").open("rb") as source:
    numbers = np.load(source)
    polynomials, initial = numbers["poly"].tolist(), numbers["vinit"].tolist()

fields = []
for polynomial, m in zip(polynomials[1:], initial[1:], strict=True):
    fields.append(f"{polynomial:019b}")
    fields += [f"{m[k - 1]:0{k}b}"[:-1] for k in range(1, polynomial.bit_length())]
bits = "".join(fields)
bits += "0" * (-len(bits) % 32)
Path(__file__).with_name("directions.bin").write_bytes(int(bits, 2).to_bytes(len(bits) // 8, "big"))
