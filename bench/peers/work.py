"""A row's work, as `kiln bench --json` describes it, with the same inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]

# One complete call: it allocates its output and returns it when it is ready. Of several results,
# the first is Kiln's first.
Call = Callable[[], Any]


class UnsupportedError(Exception):
    """The peer has no way to do this work."""


@dataclass(frozen=True)
class Work:
    name: str
    op: str
    arrays: list[Array]
    constants: list[int]
    arguments: dict[str, str]
    reads_into: bool  # the output exists already
    result_shapes: list[tuple[int, ...]]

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
        return self.result_shapes[0]


def lay_out(values: Array, view: str) -> Array:
    """The same values, lying in memory as Kiln's input does."""
    if view == "transposed":
        return np.ascontiguousarray(values.swapaxes(-1, -2)).swapaxes(-1, -2)
    return np.repeat(values, 2, axis=-1)[..., ::2] if view == "stepped" else values


class WorkSource:
    """Loads the inputs that `kiln bench --inputs` saved, and keeps the latest for the next row."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.latest: dict[str, Array] = {}

    def load(self, name: str) -> Array:
        if name in self.latest:
            return self.latest[name]
        return np.asarray(np.load(self.folder / f"{name}.npy"))

    def make(self, row: dict[str, Any]) -> Work:
        description = row["work"]
        names = [each["name"] for each in description["inputs"]]
        self.latest = {name: self.load(name) for name in names}
        return Work(
            name=row["name"],
            op=description["op"],
            arrays=[
                lay_out(self.latest[each["name"]], each["view"]) for each in description["inputs"]
            ],
            constants=[description["constant"]] if "constant" in description else [],
            arguments=description["arguments"],
            reads_into=description["reads_into"],
            result_shapes=[tuple(each["shape"]) for each in description["outputs"]],
        )

    def delete_old_files(self) -> None:
        for path in self.folder.glob("*.npy"):
            if path.stem not in self.latest:
                path.unlink()
