"""Reorders a container in place, or refuses one in which that could lose an item."""

import operator
from collections import UserList, deque
from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cumatrix._arrays import frameworks
from cumatrix._matrix import Matrix

# Assignment to these replaces a reference, and so never changes another item.
_REBINDING = (list.__setitem__, deque.__setitem__, UserList.__setitem__)
_IMMUTABLE = (Number, str, bytes, type(None))


def length_along(array: Any, axis: int) -> int:
    if not -array.ndim <= operator.index(axis) < array.ndim:
        raise getattr(np, "exceptions", np).AxisError(axis, array.ndim)  # it moved in NumPy 1.25
    return int(array.shape[axis])


def _check_changeable(x: Any) -> None:
    if isinstance(x, Matrix):
        raise TypeError("a Matrix has no indexing; shuffle it as a PyTorch or CuPy array")
    if isinstance(x, np.ndarray) and not x.flags.writeable:
        raise ValueError("x is read-only; use permutation")
    if getattr(x, "ndim", None) == 0:
        raise TypeError("x has no axes to shuffle along")
    frozen = isinstance(x, np.ndarray) and getattr(x, "hardmask", False)
    if frozen or frameworks.is_immutable(x) or not hasattr(x, "__setitem__"):
        raise TypeError(f"x is a {type(x).__name__} that cannot be changed; use permutation")
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        raise TypeError(
            f"x is a {type(x).__name__}, which is indexed by key, not by row; "
            "take its rows in the order of permutation(len(x))"
        )


def _detached(item: Any, container: Any) -> Any:
    """The item, safe from assignments to the container, of whose memory it may be a view."""
    if isinstance(item, (np.ndarray, np.generic)):
        return item.copy()
    if isinstance(item, _IMMUTABLE):
        return item
    raise TypeError(
        f"the {type(item).__name__} items of a {type(container).__name__} may be views, which "
        "shuffling would overwrite; shuffle a list, or index x with permutation(len(x))"
    )


def shuffle(x: Any, axis: int, draw_order: Callable[[int], NDArray[Any]]) -> None:
    _check_changeable(x)
    if hasattr(x, "__dlpack__"):
        order = draw_order(length_along(x, axis))
        x[...] = x[(*[slice(None)] * (axis % x.ndim), order)]
        return
    if axis != 0:
        raise NotImplementedError(f"axis is {axis}, but x is not an array")
    by_position = getattr(x, "iloc", x)  # a pandas Series itself is indexed by label
    items = [by_position[i] for i in range(len(x))]
    if type(x).__setitem__ not in _REBINDING and not all(
        issubclass(kind, _IMMUTABLE) for kind in set(map(type, items))
    ):
        items = [_detached(item, x) for item in items]
    for i, source in enumerate(draw_order(len(items)).tolist()):
        by_position[i] = items[source]
