"""The chart of the warm benchmark."""

from importlib import import_module
from pathlib import Path


def draw(times: dict[str, tuple[float, float]], path: Path) -> None:
    """`times` has the seconds of MLlib and of fpdist for each case."""
    figure = import_module("matplotlib.figure").Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    for side, (name, colour) in enumerate([("MLlib", "#9aa5b1"), ("fpdist", "#1f6feb")]):
        places = [row + 0.38 * side - 0.19 for row in range(len(times))]
        bars = axes.barh(
            places, [pair[side] for pair in times.values()], 0.36, color=colour, label=name
        )
        axes.bar_label(bars, fmt="%.1f s", padding=3)
    axes.set_yticks(range(len(times)), list(times))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel("seconds from Parquet to Parquet, warm, on two cores")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)
