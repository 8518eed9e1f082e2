"""The composed rows, for any library with NumPy's functions."""

import math
from typing import Any

WINDOW = 30
EPSILON = 1e-5


def realized(xp: Any, r: Any) -> Any:
    squares = r * r
    return (
        squares.sum(-1),
        row_dot(xp, squares, squares) * (r.shape[-1] / 3),
        xp.abs(r[:, 1:] * r[:, :-1]).sum(-1) * (math.pi / 2),
    )


def row_dot(xp: Any, a: Any, b: Any) -> Any:
    """NumPy's vecdot makes no temporary; JAX fuses a product into its sum."""
    return xp.vecdot(a, b) if xp.__name__ == "numpy" else (a * b).sum(-1)


def regression(xp: Any, x: Any, y: Any) -> Any:
    mean_x, mean_y = x.mean(-1), y.mean(-1)
    dx, dy = x - mean_x[:, None], y - mean_y[:, None]
    xy = row_dot(xp, dx, dy)
    slope = xy / row_dot(xp, dx, dx)
    return slope, mean_y - slope * mean_x, slope * xy / row_dot(xp, dy, dy)


def rolling_squares(xp: Any, r: Any) -> Any:
    """By differences of a running sum, whose error grows along the series, unlike Kiln's."""
    totals = xp.cumsum(r * r, -1)
    return xp.concatenate(
        [totals[:, WINDOW - 1 : WINDOW], totals[:, WINDOW:] - totals[:, :-WINDOW]], -1
    )


def rms_norm(xp: Any, x: Any, weight: Any) -> Any:
    return x * (row_dot(xp, x, x)[..., None] / x.shape[-1] + EPSILON) ** -0.5 * weight


def layer_norm(xp: Any, x: Any, weight: Any, bias: Any) -> Any:
    return rms_norm(xp, x - x.mean(-1)[..., None], weight) + bias


def sum_squares(xp: Any, x: Any) -> Any:
    return xp.einsum("ij,ij->j", x, x) if xp.__name__ == "numpy" else (x * x).sum(0)


def sum_nested(xp: Any, x: Any) -> Any:
    return xp.sum(xp.sum(x, -1), -1)


def sum_in_loop(xp: Any, x: Any) -> Any:
    return xp.stack([sum_nested(xp, each) for each in x])


def sum_batched(xp: Any, x: Any) -> Any:
    return xp.sum(x, (1, 2))


FORMULAS = {
    f.__name__: f
    for f in (
        *(realized, regression, rolling_squares, rms_norm, layer_norm),
        *(sum_squares, sum_nested, sum_in_loop, sum_batched),
    )
}
