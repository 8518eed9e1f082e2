"""A row's work, as `kiln bench --json` describes it, with inputs of the same kind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]

# One complete call: it allocates its output and returns when that is ready.
Call = Callable[[], Any]


class UnsupportedError(Exception):
    """The peer has no way to do this work."""


@dataclass(frozen=True)
class Work:
    op: str
    arrays: list[Array]
    constants: list[int]
    arguments: dict[str, str]

    @property
    def first(self) -> Array:
        return self.arrays[0]

    @property
    def is_float(self) -> bool:
        return bool(self.first.dtype.kind == "f")

    @property
    def axis(self) -> int | None:
        return int(self.arguments["axis"]) if "axis" in self.arguments else None

    @property
    def descending(self) -> bool:
        return self.arguments["descending"] == "true"

    @property
    def linear(self) -> bool:
        return self.arguments["method"] == "linear"

    @property
    def size(self) -> tuple[int, int]:
        return int(self.arguments["height"]), int(self.arguments["width"])

    @property
    def bilateral(self) -> tuple[int, float, float]:
        """The radius, and the sigmas in space and in value."""
        given = self.arguments
        return int(given["radius"]), float(given["sigma_space"]), float(given["sigma_range"])

    @property
    def working_float(self) -> str:
        """The narrowest float type that holds the input's values as well as Kiln's does."""
        dtype = self.first.dtype
        return "float32" if dtype == np.float32 or dtype.itemsize <= 2 else "float64"

    @property
    def result_shape(self) -> tuple[int, ...]:
        shape = tuple(self.first.shape)
        if self.op == "resize":
            return self.size + shape[2:]
        if self.op in ("sum", "squared_distance"):
            return () if self.axis is None else shape[:-1]
        return shape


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


def make_picture(shape: list[int], generator: np.random.Generator) -> Array:
    y, x = np.indices(shape[:2], sparse=True)
    patches = generator.integers(0, 180, (128, 128, *shape[2:]))
    wave = (25 * np.sin((x + 2 * y) / 97)).reshape(shape[:2] + [1] * len(shape[2:]))
    flat = patches[(y + x // 5) // 53 % 128, (x + y // 3) // 71 % 128]
    return np.asarray(25 + flat + wave + 25 * generator.random(shape))


def make_array(description: dict[str, Any], seed: int) -> Array:
    name, shape = description["dtype"], description["shape"]
    dtype = np.dtype(f"{name[0]}{int(name[1:]) // 8}")
    generator = np.random.default_rng(seed)
    if description["fill"] == "picture":
        return make_picture(shape, generator).astype(dtype)
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        return np.asarray(generator.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    values = np.asarray(generator.random(shape, dtype))
    return values * (2 / values.size) if description["fill"] == "taps" else values


class WorkSource:
    """Keeps the latest inputs, since neighbouring rows often share them."""

    def __init__(self) -> None:
        self.latest: dict[int, tuple[dict[str, Any], Array]] = {}

    def make(self, description: dict[str, Any]) -> Work:
        inputs = description["inputs"]
        for index, wanted in enumerate(inputs):
            if index not in self.latest or self.latest[index][0] != wanted:
                self.latest[index] = (wanted, make_array(wanted, index))
        return Work(
            op=description["op"],
            arrays=[self.latest[index][1] for index in range(len(inputs))],
            constants=[description["constant"]] if "constant" in description else [],
            arguments=description["arguments"],
        )
