"""Checks of plain arguments, and the words of their messages."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def unsigned(name: str, value: Any, bits: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be an integer") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} is {number}; it must be from 0 to 2**{bits} - 1")
    return number


def check_option(name: str, value: str, *options: str) -> None:
    if value not in options:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(options)}")


def check_broadcast(name: str, shape: tuple[int, ...], target: tuple[int, ...]) -> None:
    lengths = zip(reversed(shape), reversed(target), strict=False)
    if len(shape) > len(target) or any(own not in (1, wanted) for own, wanted in lengths):
        raise ValueError(f"{name} has shape {shape}, which does not broadcast to {target}")


def without_repeats(values: NDArray[Any]) -> NDArray[Any]:
    """With length 1 on each axis that is broadcast, so that work on it is not repeated."""
    if 0 not in values.strides:
        return values
    return values[tuple(slice(None if stride else 1) for stride in values.strides)]


def first_index(found: NDArray[Any], shape: tuple[int, ...]) -> int:
    """Of the first true element, in row order, once `found` is broadcast to `shape`."""
    where = np.unravel_index(np.argmax(found), found.shape)
    return int(np.ravel_multi_index(where, shape)) if shape else 0


def check_elements(
    name: str, values: NDArray[Any], is_valid: Callable[[NDArray[Any]], Any], rule: str
) -> None:
    """Names the first element that is not valid, as the library would."""
    valid = is_valid(without_repeats(values))
    if not valid.all():
        index = first_index(~valid, values.shape)
        raise ValueError(f"at index {index}, {name} is {values.flat[index]}; {rule}") from None


def check_rows(name: str, values: NDArray[Any], is_valid: Any, fault: str) -> None:
    """`is_valid` has an element for each row of without_repeats(values)."""
    if not is_valid.all():
        row = first_index(~is_valid, values.shape[:-1])
        raise ValueError(f"{name} has a row {fault}{f': row {row}' * (values.ndim > 1)}")


def in_pythons_names(message: str, renamings: str) -> str:
    """The library's message without its function's name, and with words replaced: "old=new,...".

    Quoted text is the user's, and stays. So does the x of a shape, as in "2 x 3".
    """
    names = {"float": "float32", "double": "float64"}
    names.update(re.findall(r"([^,]+)=([^,]+)", renamings))
    pattern = rf'".*"|\d x \d|\b(?:{"|".join(names)})\b'
    return re.sub(pattern, lambda word: names.get(word[0], word[0]), message.split(": ", 1)[-1])
