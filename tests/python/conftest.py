import inspect
import os

import pytest

import cumatrix


@pytest.fixture
def gpu():
    """Skips where there is none, unless CUMATRIX_GPU=yes insists on one."""
    mode = os.environ.get("CUMATRIX_GPU")
    if mode == "no" or (cumatrix.gpu_count() == 0 and mode != "yes"):
        pytest.skip("no GPU")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


VIEWS = {
    "whole": lambda x: x,
    "block": lambda x: x[1, 1:4, 3:8],
    "column": lambda x: x[2, :, 3],
    "every other": lambda x: x[..., ::2],
    "short rows": lambda x: x[..., 1:8],
    "box": lambda x: x[1:3, 1:4, 2:5],
    "lattice": lambda x: x[0, ::2, ::3],
    "transposed": lambda x: x[1].T,
    "no axes": lambda x: x[1, 2, 3, ...],
    "empty": lambda x: x[:, 2:2],
}


@pytest.fixture(params=VIEWS)
def view(request):
    """Takes a view of a 4 x 6 x 10 array of any framework."""
    return VIEWS[request.param]


PARAMETERS = {"p": 0.3, "n": 20, "low": -3, "high": 9, "left": -1, "mode": 0.5}
PARAMETERS |= {"ngood": 30, "nbad": 20, "nsample": 25}


def arguments_of(name):
    return inspect.signature(getattr(cumatrix.Generator, name)).parameters


ELEMENTWISE = [
    name
    for name, _ in inspect.getmembers(cumatrix.Generator, inspect.isfunction)
    if not name.startswith("_") and {"out", "part"} <= set(arguments_of(name))
]


@pytest.fixture(params=ELEMENTWISE)
def distribution(request):
    """Each element-wise method, and valid values for its own parameters."""
    _, *names = arguments_of(request.param)
    values = [PARAMETERS.get(name, 2.5) for name in names[: names.index("size")]]
    return getattr(cumatrix.Generator, request.param), values
