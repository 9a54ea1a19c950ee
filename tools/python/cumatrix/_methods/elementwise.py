"""Makes a Generator's method from the signature of a distribution's own parameters."""

import inspect
from collections.abc import Callable
from typing import Any

from cumatrix import _core

Method = Callable[..., Any]

# The last two are meant as keywords, but Python is quicker to supply positional defaults.
_TEMPLATE = """
def method(self, {own}size=None, dtype=None, out=None, device=None, part=None):
    return self._state.draw(sampler, self._device, size, dtype, out, device, part, {values})
"""


def elementwise(sampler: str, *fixed: float, nan_in: str = "") -> Callable[[Method], Method]:
    """Decorates a method with no body, whose parameters are those of cu_rand_SAMPLER, in order.

    `fixed` gives the last ones, if the method leaves them out. `nan_in` names a parameter whose NaN
    gives NaN, as NumPy promises, and not an error.

    The method gains the arguments that every distribution takes. It is compiled from text, as a
    dataclass's methods are, since a wrapper with *args and **kwargs would slow a small call.
    """

    def decorate(declared: Method) -> Method:
        _, *own = inspect.signature(declared).parameters
        source = _TEMPLATE.format(
            own="".join(f"{name}, " for name in own), values=", ".join([*own, *map(repr, fixed)])
        )
        names: dict[str, Any] = {
            "sampler": _core.Sampler(sampler, *own),
            "__name__": declared.__module__,
        }
        if nan_in:
            names["sampler"].nan_parameter = own.index(nan_in)
        exec(compile(source, f"<{declared.__qualname__}>", "exec"), names)
        method: Method = names["method"]
        method.__defaults__ = (*(declared.__defaults__ or ()), *[None] * 5)
        method.__name__, method.__qualname__ = declared.__name__, declared.__qualname__
        method.__doc__ = declared.__doc__
        *others, device, part = inspect.signature(method).parameters.values()
        keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in (device, part)]
        method.__signature__ = inspect.Signature([*others, *keywords])  # type: ignore[attr-defined]
        return method

    return decorate
