"""Makes a Generator's method from the signature of a distribution's own parameters."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from cumatrix import _core

Method = Callable[..., Any]
Declared = TypeVar("Declared", bound=Method)

_TEMPLATE = """
def method(self, {own}size=None, dtype=None, out=None, device=None, part=None):
    return self._state.draw(sampler, self._device, size, dtype, out, device, part, {values})
"""


def keywords_from(first: str) -> Callable[[Declared], Declared]:
    """Shows that parameter and the later ones as keyword-only.

    They are not declared so, as Python is quicker to supply positional defaults.
    """

    def decorate(method: Declared) -> Declared:
        signature = inspect.signature(method)
        start, parameters = [*signature.parameters].index(first), [*signature.parameters.values()]
        parameters[start:] = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters[start:]]
        method.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return method

    return decorate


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
        return keywords_from("device")(method)

    return decorate
