"""Checks of plain arguments."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def unsigned(name: str, value: Any, bits: int) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} is {number}; it must be from 0 to 2**{bits} - 1")
    return number


def check_option(name: str, value: str, *options: str) -> None:
    if value not in options:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(options)}")


def check_elements(name: str, values: NDArray[Any], valid: NDArray[Any], rule: str) -> None:
    """Names the first element that is not valid, as the library would."""
    if not valid.all():
        index = int(np.argmin(valid))
        raise ValueError(f"at index {index}, {name} is {values.flat[index]}; {rule}") from None
