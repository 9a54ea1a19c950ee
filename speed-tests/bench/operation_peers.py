"""Each matrix operation as NumPy (with SciPy) and PyTorch do it, in place where they can.

The operands have the names that they have in speed-tests/operations.h. p.xp is numpy or torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

Form = Callable[[SimpleNamespace], Any]


@dataclass(frozen=True)
class Forms:
    result: str  # the operand in which ours leaves what these return
    numpy: Form | None
    torch: Form | None = None  # by default the same
    needs_scipy: bool = False


def unary(name: str) -> Forms:
    return Forms("c", lambda p: getattr(p.xp, name)(p.a, out=p.c))


def unary_special(name: str, source: str = "a") -> Forms:
    return Forms(
        "c",
        lambda p: getattr(p.scipy.special, name)(getattr(p, source), out=p.c),
        lambda p: getattr(p.xp.special, name)(getattr(p, source), out=p.c),
        needs_scipy=True,
    )


def less_than(other: Form) -> Forms:
    return Forms(
        "mask",
        lambda p: p.xp.less(p.a, other(p), out=p.mask.view(bool)),
        lambda p: p.xp.less(p.a, other(p), out=p.mask.view(p.xp.bool)),
    )


def update(name: str, operand: Form) -> Forms:
    return Forms("c", lambda p: getattr(p.xp, name)(p.c, operand(p), out=p.c))


def assign(source: Form) -> Forms:
    return Forms("c", lambda p: put(p.c, source(p)))


def add_half(source: Form) -> Forms:
    return Forms(
        "c",
        lambda p: p.xp.add(p.c, 0.5 * source(p), out=p.c),
        lambda p: p.c.add_(source(p), alpha=0.5),
    )


def gather(axis: int, indexes: Form) -> Forms:
    return Forms(
        "c",
        lambda p: p.a.take(indexes(p), axis, out=p.c, mode="clip"),  # "raise" would buffer
        lambda p: p.xp.index_select(p.a, axis, indexes(p), out=p.c),
    )


def along(axis: int) -> str:
    return "rows.result" if axis else "cols.result"


def variance(axis: int) -> Forms:
    return Forms(along(axis), lambda p: p.a.var(axis), lambda p: p.a.var(axis, correction=0))


def extreme(name: str, axis: int) -> Forms:
    """The value and its index."""

    def by_numpy(p: SimpleNamespace) -> Any:
        index = getattr(p.a, "arg" + name)(axis, keepdims=True)
        return p.xp.take_along_axis(p.a, index, axis)

    return Forms(along(axis), by_numpy, lambda p: getattr(p.a, name)(axis).values)


def norm(axis: int) -> Forms:
    products = "ij,ij->" + "ji"[axis]
    return Forms(
        along(axis),
        lambda p: p.xp.sqrt(p.xp.einsum(products, p.a, p.a)),
        lambda p: p.a.norm(2, axis),
    )


def special(result: str, name: str, torch_name: str) -> Forms:
    return Forms(
        result,
        lambda p: getattr(p.scipy.special, name)(p.a, axis=1),
        lambda p: getattr(p.xp, torch_name)(p.a, 1),
        needs_scipy=True,
    )


def put(target: Any, value: Any) -> Any:
    target[...] = value
    return target


def swap(p: SimpleNamespace) -> Any:
    kept = +p.a if hasattr(p.a, "copy") else p.a.clone()
    put(p.a, p.c)
    return put(p.c, kept)


def dot(p: SimpleNamespace, x: Any, y: Any) -> float:
    return float(p.xp.dot(x.ravel(), y.ravel()))


def by_scipy(p: SimpleNamespace, metric: str) -> Any:
    return p.scipy.spatial.distance.cdist(p.a, p.b, metric)


def by_torch(p: SimpleNamespace, power: float) -> Any:
    """From the differences, as ours are: the way through products loses digits."""
    return p.xp.cdist(p.a, p.b, power, compute_mode="donot_use_mm_for_euclid_dist")


def pairwise(metric: str, torch: Form) -> Forms:
    return Forms("c", lambda p: by_scipy(p, metric), torch, needs_scipy=True)


FORMS: dict[str, Forms] = {
    "set": assign(lambda p: 1),
    "copy": assign(lambda p: p.a),
    "copy_transposed": assign(lambda p: p.transposed.T),
    "copy_rows": gather(0, lambda p: p.rows.shuffle),
    "copy_cols": gather(1, lambda p: p.cols.shuffle),
    "add_rows": update("add", lambda p: p.a[p.rows.shuffle]),
    "add_cols": update("add", lambda p: p.a[:, p.cols.shuffle]),
    "copy_rows_from_vec": assign(lambda p: p.cols.ones),
    "copy_cols_from_vec": assign(lambda p: p.rows.ones[:, None]),
    "add": update("add", lambda p: 0.5),
    "scale": update("multiply", lambda p: -1),
    "add_mat": add_half(lambda p: p.a),
    "add_mat_transposed": add_half(lambda p: p.transposed.T),
    "add_vec": Forms(
        "c",
        lambda p: p.xp.multiply(p.xp.add(p.c, p.a, out=p.c), 0.5, out=p.c),
        lambda p: p.c.lerp_(p.a, 0.5),
    ),
    "add_mat_mat_elements": Forms(
        "c",
        lambda p: p.xp.multiply(p.xp.add(p.c, p.a * p.b, out=p.c), 0.5, out=p.c),
        lambda p: p.c.addcmul_(p.a, p.b).mul_(0.5),
    ),
    "mul_elements": update("multiply", lambda p: p.b),
    "div_elements": update("divide", lambda p: p.b),
    "invert_elements": Forms("c", lambda p: p.xp.reciprocal(p.c, out=p.c)),
    "max_elements": update("maximum", lambda p: p.a),
    "min_elements": update("minimum", lambda p: p.a),
    "equal_element_mask": Forms(
        "c",
        lambda p: p.xp.equal(p.a, p.b, out=p.c),
        lambda p: p.xp.eq(p.a, p.b, out=p.c),
    ),
    "pow_2": unary("square"),
    "pow_general": Forms(
        "c", lambda p: p.xp.power(p.a, 1.7, out=p.c), lambda p: p.xp.pow(p.a, 1.7, out=p.c)
    ),
    "exp": unary("exp"),
    "log": unary("log"),
    "abs": unary("abs"),
    "floor": Forms("c", lambda p: p.xp.clip(p.a, 1, None, out=p.c)),
    "ceiling": Forms("c", lambda p: p.xp.clip(p.a, None, 1, out=p.c)),
    "heaviside": Forms("c", lambda p: p.xp.greater(p.a, 0, out=p.c)),
    "sigmoid": Forms(
        "c",
        lambda p: p.xp.reciprocal(1 + p.xp.exp(-p.a), out=p.c),
        lambda p: p.xp.sigmoid(p.a, out=p.c),
    ),
    "tanh": unary("tanh"),
    "soft_hinge": Forms(
        "c",
        lambda p: p.xp.log1p(p.xp.exp(p.a), out=p.c),
        lambda p: p.xp.nn.functional.softplus(p.a, out=p.c),
    ),
    **{name: unary(name) for name in ("expm1", "log1p", "sin", "cos", "round")},
    "lgamma": unary_special("gammaln"),
    "normal_cdf": unary_special("ndtr"),
    "normal_quantile": unary_special("ndtri", "probabilities"),
    "compare": less_than(lambda p: p.b),
    "compare_number": less_than(lambda p: 1),
    "select": Forms(
        "c",
        lambda p: p.xp.where(p.mask.view(bool), p.a, p.b),
        lambda p: p.xp.where(p.mask.view(p.xp.bool), p.a, p.b, out=p.c),
    ),
    "ramp": Forms(
        "c",
        lambda p: p.xp.arange(p.c.size, dtype=p.c.dtype),
        lambda p: p.xp.arange(p.c.numel(), dtype=p.c.dtype, device=p.c.device),
    ),
    "diff_sigmoid": Forms(
        "c",
        lambda p: p.xp.multiply(p.a * (1 - p.a), p.b, out=p.c),
        lambda p: p.xp.ops.aten.sigmoid_backward.grad_input(p.b, p.a, grad_input=p.c),
    ),
    "diff_tanh": Forms(
        "c",
        lambda p: p.xp.multiply(1 - p.a * p.a, p.b, out=p.c),
        lambda p: p.xp.ops.aten.tanh_backward.grad_input(p.b, p.a, grad_input=p.c),
    ),
    "add_vec_to_rows": add_half(lambda p: p.cols.ones),
    "add_vec_to_cols": add_half(lambda p: p.rows.ones[:, None]),
    "mul_rows_vec": update("multiply", lambda p: p.rows.ones[:, None]),
    "mul_cols_vec": update("multiply", lambda p: p.cols.ones),
    "div_rows_vec": update("divide", lambda p: p.rows.ones[:, None]),
    "div_cols_vec": update("divide", lambda p: p.cols.ones),
    "sum": Forms("number", lambda p: float(p.a.sum())),
    "moments": Forms(
        "moments.stddev",
        lambda p: (p.a.mean(), p.a.std())[1],
        lambda p: p.xp.stack(p.xp.std_mean(p.a, correction=0)).tolist()[0],
    ),
    "min": Forms("position", lambda p: int(p.a.argmin())),
    "max": Forms("position", lambda p: int(p.a.argmax())),
    "norm_1": Forms("number", lambda p: abs(p.a).sum(), lambda p: float(p.a.norm(1))),
    "frobenius_norm": Forms("number", lambda p: float(p.xp.linalg.norm(p.a))),
    "dot": Forms("number", lambda p: dot(p, p.a, p.b)),
    "trace_mat_mat": Forms("number", lambda p: dot(p, p.c, p.transposed.T)),
    "approx_equal": Forms(
        "truth", lambda p: bool(p.xp.linalg.norm(p.a - p.b) <= 0.01 * p.xp.linalg.norm(p.a))
    ),
    "add_row_sum_mat": Forms(along(0), lambda p: p.a.sum(0)),
    "add_col_sum_mat": Forms(along(1), lambda p: p.a.sum(1)),
    "add_diag_mat2": Forms(along(1), lambda p: p.xp.einsum("ij,ij->i", p.a, p.a)),
    "add_diag_mat_mat": Forms(along(1), lambda p: p.xp.einsum("ij,ij->i", p.a, p.c)),
    "mean_var_per_row": variance(1),
    "mean_var_per_col": variance(0),
    "min_per_row": extreme("min", 1),
    "min_per_col": extreme("min", 0),
    "max_per_row": extreme("max", 1),
    "max_per_col": extreme("max", 0),
    "norm_per_row": norm(1),
    "norm_per_col": norm(0),
    "softmax_per_row": special("c", "softmax", "softmax"),
    "log_softmax_per_row": special("c", "log_softmax", "log_softmax"),
    "diff_softmax_per_row": Forms(
        "c",
        lambda p: p.a * (p.b - p.xp.einsum("ij,ij->i", p.a, p.b)[:, None]),
        lambda p: p.xp.ops.aten._softmax_backward_data(p.b, p.a, 1, p.a.dtype),
    ),
    "diff_log_softmax_per_row": Forms(
        "c",
        lambda p: p.b - p.xp.exp(p.a) * p.b.sum(1)[:, None],
        lambda p: p.xp.ops.aten._log_softmax_backward_data(p.b, p.a, 1, p.a.dtype),
    ),
    "log_sum_exp_per_row": special(along(1), "logsumexp", "logsumexp"),
    "cumsum_per_row": Forms("c", lambda p: p.xp.cumsum(p.a, 1, out=p.c)),
    "add_mat_vec": Forms(along(1), lambda p: p.a @ p.cols.ones),
    "add_mat_vec_transposed": Forms(along(0), lambda p: p.rows.ones @ p.a),
    "add_vec_vec": Forms(
        "c",
        lambda p: p.xp.add(p.c, p.xp.outer(0.5 * p.rows.ones, p.cols.ones), out=p.c),
        lambda p: p.c.addr_(p.rows.ones, p.cols.ones, alpha=0.5),
    ),
    "swap_elements": Forms("c", swap),
    "add_mat_mat": Forms("c", lambda p: p.xp.matmul(p.a, p.b.T, out=p.c)),
    "sym_add_mat2": Forms("c", lambda p: p.xp.matmul(p.b, p.b.T, out=p.c)),
    "cholesky": Forms("c", lambda p: p.xp.linalg.cholesky(p.covariance)),
    "triangular_solve": Forms(
        "c",
        lambda p: (
            p.scipy.linalg.solve_triangular(p.covariance, p.a.T, lower=True, check_finite=False).T
        ),
        lambda p: p.xp.linalg.solve_triangular(p.covariance.T, p.a, upper=True, left=False),
        needs_scipy=True,
    ),
    "pairwise_sqeuclidean": pairwise("sqeuclidean", lambda p: by_torch(p, 2).square_()),
    "pairwise_euclidean": pairwise("euclidean", lambda p: by_torch(p, 2)),
    "pairwise_l1": pairwise("cityblock", lambda p: by_torch(p, 1)),
    "pairwise_max": pairwise("chebyshev", lambda p: by_torch(p, float("inf"))),
    "nearest_rows": Forms(
        "rows.index",
        lambda p: by_scipy(p, "sqeuclidean").argmin(1),
        lambda p: by_torch(p, 2).argmin(1),
        needs_scipy=True,
    ),
}
