"""Makes a Generator's method from the signature of a distribution's own parameters."""

import inspect
from collections.abc import Callable
from typing import Any

Method = Callable[..., Any]

_TEMPLATE = """
def method(self, {own} size=None, dtype=None, out=None, *, device=None):
    return self._draw(sampler, size, dtype, out, device, {names})
"""


def elementwise(sampler: str, *fixed: float) -> Callable[[Method], Method]:
    """Decorates a method with no body, whose parameters are those of cu_rand_SAMPLER, in order.

    `fixed` gives the last ones, if the method leaves them out. The method gains the arguments that
    every distribution takes. It is compiled from text, as a dataclass's methods are, since a
    wrapper that took *args and **kwargs would double the time of a small call.
    """

    def decorate(declared: Method) -> Method:
        _, *parameters = inspect.signature(declared).parameters.values()
        source = _TEMPLATE.format(
            own="".join(
                f"{p.name}," if p.default is p.empty else f"{p.name}=0," for p in parameters
            ),
            names=", ".join([*(p.name for p in parameters), *map(repr, fixed)]),
        )
        names: dict[str, Any] = {"sampler": sampler, "__name__": declared.__module__}
        exec(compile(source, f"<{declared.__qualname__}>", "exec"), names)
        method: Method = names["method"]
        method.__defaults__ = (*(declared.__defaults__ or ()), None, None, None)
        method.__name__, method.__qualname__ = declared.__name__, declared.__qualname__
        method.__doc__ = declared.__doc__
        return method

    return decorate
