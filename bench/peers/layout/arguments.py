"""A row's arguments, as the peers take them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..work import Call, UnsupportedError, Work

# Each makes an op's call when it is asked for, since only that op's arguments exist.
Makers = dict[str, Callable[[], Call]]

KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


def numbers(work: Work, name: str) -> tuple[int, ...]:
    return tuple(int(each) for each in work.arguments[name].split(","))


def number(work: Work, name: str, default: int = 0) -> int:
    return int(work.arguments.get(name, default))


def type_name(work: Work) -> str:
    name = work.arguments["dtype"]
    return name if name == "bool" else KINDS[name[0]] + name[1:]


def on_axis(work: Work, index: Any) -> Any:
    return (*[slice(None)] * work.axis, index) if work.axis else index


def part(work: Work) -> Any:
    """The index of a slice or a block."""
    if "starts" in work.arguments:
        corners = zip(numbers(work, "starts"), work.arrays[1].shape, strict=True)
        return tuple(slice(start, start + size) for start, size in corners)
    step = number(work, "step", 1)
    return on_axis(work, slice(number(work, "start"), number(work, "stop"), step))


def pad_widths(work: Work) -> list[list[int]]:
    pairs = np.reshape(numbers(work, "widths"), (-1, 2))
    return list(np.broadcast_to(pairs, (work.first.ndim, 2)).tolist())


def is_view(work: Work) -> bool:
    return "_view" in work.name


def make(makers: Makers, work: Work) -> Call:
    if work.op not in makers:
        raise UnsupportedError
    return makers[work.op]()


def indexed(x: Any, index: Any) -> Call:
    return lambda: x[index]


def updated(copy: Call, index: Any, value: Any) -> Any:
    result = copy()
    result[index] = value
    return result


def copied(work: Work, view: Call, copy: Callable[[Any], Any]) -> Call:
    if is_view(work):
        return view
    if len(work.result_shapes) > 1:
        return lambda: [copy(each) for each in view()]
    return lambda: copy(view())
