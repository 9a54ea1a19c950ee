"""Arrays that the library owns."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cumatrix import _core
from cumatrix._arrays import dlpack, frameworks
from cumatrix._arrays.streams import between_waits, in_order_with
from cumatrix._arrays.transfer import (
    BASIC_DTYPES,
    LIBRARY_DTYPES,
    converted_copy,
    packed_copy,
    view_of_values,
)
from cumatrix._arrays.view import (
    ANY_STREAM,
    HOST,
    Shape,
    Size,
    View,
    device_index,
    device_name,
    dtype_name,
    dtype_of,
    new_view,
    shape_of,
    view_of_ndarray,
)

_LARGEST_INTEGER = 2**53  # up to which a double holds them all
_COMMON_HOST_TYPES = frozenset([np.ndarray, int, float, list, tuple, type(None)])


class Moments(NamedTuple):
    """The std-dev is over count, not count - 1."""

    count: int  # type: ignore[assignment]  # it hides tuple.count
    mean: float
    stddev: float
    min: float
    max: float


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[["Matrix", Any], Any]:
    def on_host(self: "Matrix", other: Any) -> Any:
        return compare(self.numpy(), host_array(other) if hasattr(other, "__dlpack__") else other)

    return on_host


class Matrix:
    """A packed array, of any dimension, on a GPU or the host.

    torch.from_dlpack and cupy.from_dlpack take it without a copy.
    """

    __slots__ = ("_view",)
    _view: View

    def __init__(self, values: Any, device: Any = "cuda") -> None:
        """Copies an array of any framework. Types that the library lacks become float64."""
        source = _view_in_own_type(values)
        if (
            source.dtype == np.float64
            and source.device == HOST
            and getattr(values, "dtype", None) != np.float64
        ):
            _check_exact_integers(values, source.ndarray())
        with between_waits(source):
            self._view = expanded_copy(source, source.shape, device_index(str(device)))

    @classmethod
    def empty(cls, shape: Size, dtype: DTypeLike = np.float64, device: Any = "cuda") -> "Matrix":
        """A matrix whose elements are not yet set."""
        dtype = dtype_of(dtype)
        if dtype not in LIBRARY_DTYPES:
            raise TypeError(
                f"dtype is {dtype}; it must be float32, float64, float16, bfloat16, int32, "
                "int64, uint64, uint8 or bool"
            )
        return matrix_of(new_view(shape_of(shape), dtype, device_index(str(device))))

    @property
    def shape(self) -> Shape:
        return self._view.shape

    @property
    def ndim(self) -> int:
        return len(self._view.shape)

    @property
    def size(self) -> int:
        return self._view.size

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._view.dtype

    @property
    def device(self) -> str:
        return device_name(self._view.device)

    def sum(self) -> float:
        """The sum of all elements, accumulated in double."""
        with in_order_with(self._view):
            view = self._summable()
            return _core.sum(view.as_row())

    def moments(self) -> Moments:
        with in_order_with(self._view):
            view = self._summable()
            return Moments(*_core.moments(view.as_row()))

    def _summable(self) -> View:
        """The library would take uint64 for int64."""
        return view_of_values(self.numpy()) if self.dtype == np.uint64 else self._view

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. NumPy has no bfloat16, so that becomes float32."""
        with in_order_with(self._view):
            return _values_on_host(packed_copy(self._view, HOST))

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"a Matrix of {self.size} elements is not one number or truth value")
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError("only an integer Matrix with no axes is an index")
        return int(self)

    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __hash__ = object.__hash__

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Matrix becomes a NumPy array by a copy, or by numpy.from_dlpack")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self._view)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        view = self._view
        moves = dl_device is not None and tuple(dl_device) != self.__dlpack_device__()
        if moves and (copy is False or dl_device != (dlpack.CPU, 0)):
            raise BufferError(f"a matrix on {self.device} cannot be lent to device {dl_device}")
        if moves or copy:
            with between_waits(view):
                view = packed_copy(view, HOST if moves else view.device)
        capsule = dlpack.lend(view, stream, max_version, copied=view is not self._view)
        if self._view.owner.lent:
            self._view = self._view._replace(stream=ANY_STREAM)
        return capsule

    def __reduce__(self) -> tuple[Any, ...]:
        with in_order_with(self._view):
            return Matrix, (packed_copy(self._view, HOST).ndarray(), self.device)

    def __repr__(self) -> str:
        dtype = dtype_name(self.dtype)
        return f"cumatrix.Matrix(shape={self.shape}, dtype={dtype}, device={self.device!r})"


def matrix_of(view: View) -> Matrix:
    matrix = Matrix.__new__(Matrix)
    matrix._view = view
    return matrix


def _is_for_numpy(values: Any) -> bool:
    if type(values) in _COMMON_HOST_TYPES:
        return True
    return isinstance(values, (np.ndarray, np.generic)) or not hasattr(values, "__dlpack__")


def _values_on_host(view: View) -> NDArray[Any]:
    return (converted_copy(view, np.float32) if view.dtype == _core.bfloat16 else view).ndarray()


def _view_in_own_type(values: Any) -> View:
    """Numbers and lists, which have no type of their own, count as float64."""
    if isinstance(values, Matrix):
        return values._view
    if not _is_for_numpy(values):
        view = dlpack.borrow(values)
        if view.device != HOST or view.dtype in LIBRARY_DTYPES:
            return view
        values = view.ndarray()
    elif (
        isinstance(values, (np.ndarray, np.generic))
        and (dtype := dtype_of(values.dtype)) in LIBRARY_DTYPES
    ):
        dtype = LIBRARY_DTYPES[LIBRARY_DTYPES.index(dtype)]  # an unpickled record is only equal
        aligned = np.require(np.asarray(values), requirements="A")
        return view_of_ndarray(aligned)._replace(dtype=dtype)
    return view_of_values(values)


def view_of_input(values: Any, name: str) -> View:
    """On the host it is float32, float64 or int32."""
    if _is_for_numpy(values):
        return view_of_values(values, name)
    view = values._view if isinstance(values, Matrix) else dlpack.borrow(values)
    if view.device != HOST or (isinstance(values, Matrix) and view.dtype in BASIC_DTYPES):
        return view
    return view_of_values(_values_on_host(view))


def device_of_input(values: Any) -> int:
    if type(values) in _COMMON_HOST_TYPES:
        return HOST
    if isinstance(values, View):
        return values.device
    if _is_for_numpy(values):
        return HOST
    try:
        kind, index = values.__dlpack_device__()
    except (BufferError, TypeError):  # such as Arrow's strings, which NumPy can still take
        return HOST
    return int(index) if kind in (dlpack.CUDA, dlpack.CUDA_MANAGED) else HOST


def _check_exact_integers(values: Any, converted: NDArray[Any]) -> None:
    """Refuses integers that were rounded when `values` became `converted`."""
    large = np.abs(converted) >= _LARGEST_INTEGER
    if large.any():
        given = values if _is_for_numpy(values) else dlpack.borrow(values).ndarray()
        for value in np.asarray(given, object)[large]:
            if isinstance(value, (int, np.integer)) and int(value) != float(value):
                raise ValueError(f"values holds {value}; integers are exact only within 2**53 of 0")


def expanded_copy(view: View, shape: Shape, device: int) -> View:
    """A packed copy, broadcast to `shape`."""
    view = view.without_broadcasts()
    if view.shape != shape and view.device != HOST:
        view = packed_copy(view, HOST)
    return packed_copy(view.broadcast_to(shape), device)


def host_elements(values: Any) -> Any:
    """As numpy.asanyarray, which keeps the type, but from a GPU too. A bfloat16 may be ours."""
    if _is_for_numpy(values):
        return np.asanyarray(values)
    on_host = device_of_input(values) == HOST
    if on_host and not (isinstance(values, Matrix) or frameworks.is_bfloat16_tensor(values)):
        return np.asanyarray(frameworks.without_gradient(values))
    return Matrix(values, "cpu")._view.ndarray()


def holds_our_bfloat16(elements: Any) -> bool:
    dtype = getattr(elements, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind == "V" and dtype == _core.bfloat16


def host_array(values: Any) -> Any:
    """As host_elements, in a type that NumPy can compute with."""
    elements = host_elements(values)
    return Matrix(elements, "cpu").numpy() if holds_our_bfloat16(elements) else elements


def host_values(values: Any, name: str) -> NDArray[Any]:
    """As float32, float64 or int32."""
    if _is_for_numpy(values):
        return _core.library_values(values, name)
    view = view_of_input(values, name)
    return view.ndarray() if view.device == HOST else _core.library_values(host_array(values), name)
