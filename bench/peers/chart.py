"""Draws the ratios in `make peers` JSON files as an SVG chart: a dot for each row, by family."""

import json
import math
import statistics
import sys
from html import escape
from pathlib import Path

LOWEST, HIGHEST = 0.25, 64
LEFT, RIGHT, TOP, STEP = 230, 740, 34, 20


def across(ratio: float) -> int:
    share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST) / math.log(HIGHEST / LOWEST)
    return round(LEFT + share * (RIGHT - LEFT))


def draw_family(name: str, ratios: list[float], y: int) -> str:
    mean = statistics.geometric_mean(ratios)
    dots = "".join(f"M{across(ratio)} {y + i % 3 * 3 - 3}h0" for i, ratio in enumerate(ratios))
    return (
        f'<text x="{LEFT - 10}" y="{y + 4}" text-anchor="end">{escape(name)}</text>'
        f'<path d="{dots}" stroke="#4477cc88" stroke-width="5" stroke-linecap="round"/>'
        f'<path d="M{across(mean)} {y - 8}v16" stroke="#d9661f" stroke-width="3"/>'
        f'<text x="{RIGHT + 14}" y="{y + 4}">{mean:.1f}x</text>'
    )


def main() -> None:
    families: dict[str, list[float]] = {}
    for path in sys.argv[1:]:
        for row in json.loads(Path(path).read_text())["rows"]:
            if "ratio" in row:
                families.setdefault(row["group"], []).append(row["ratio"])
    height = TOP + STEP * len(families)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {height}" font-size="12"')
    print(' font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>')
    for ratio in (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64):
        x, colour = across(ratio), "#333" if ratio == 1 else "#ddd"
        print(f'<path d="M{x} 22V{height}" stroke="{colour}"/>', end="")
        print(f'<text x="{x}" y="15" text-anchor="middle">{ratio}x</text>')
    ranked = sorted(families.items(), key=lambda entry: -statistics.geometric_mean(entry[1]))
    for place, (name, ratios) in enumerate(ranked):
        print(draw_family(name, ratios, TOP + STEP * place))
    print("</svg>")


if __name__ == "__main__":
    main()
