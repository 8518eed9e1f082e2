"""The composed rows."""

from collections.abc import Callable
from typing import Any


def polynomial(a: Any, b: Any) -> Any:
    return (a * b + a) * b + a


def squared_distance(a: Any, b: Any) -> Any:
    return ((a - b) ** 2).sum()


def square_matrix(a: Any) -> Any:
    return a @ a


# Written with operators, so they serve every library that has them.
EXPRESSIONS: dict[str, Callable[..., Any]] = {
    "polynomial": polynomial,
    "squared_distance": squared_distance,
    "matmul": square_matrix,
}
