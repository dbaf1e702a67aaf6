"""Drawing charts. Each run has its own marker and dash as well as its own colour."""

import io
import textwrap
import warnings
from typing import Any, Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from attrition.report.charts import Chart, Point, Series

PlotFormat = Literal["svg", "png"]

# Okabe and Ito's colours. The three lists differ in length, so whole styles do not repeat.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444")
_MARKERS = ("o", "s", "^", "D", "v")
_DASHES = ("-", "--", ":", "-.")
_WIDTH, _HEIGHT = 4.9, 2.7
_MOST_BANDS, _MOST_MARKERS, _LONGEST_NAME = 3, 25, 50
_INK, _GRID = "#3b434d", "#e4e6e9"
_STYLE: Any = {
    "font.size": 9.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "attrition",
    "axes.axisbelow": True,
    "axes.edgecolor": _GRID,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": _GRID,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
}


def draw(chart: Chart, plot_format: PlotFormat = "svg", *, alone: bool = False) -> bytes:
    """A plot that stands `alone` has its title, and names its run even if there is only one."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # In SVG the viewer's own fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        names = [_printable(series.name) for series in chart.series] if alone or len(chart.series) > 1 else []
        columns = 2 if all(len(name) < _LONGEST_NAME / 2 for name in names) else 1
        rows = len(chart.categories) * max(0.32, 0.1 * len(chart.series) + 0.07)
        height = (max(1.1, rows + 0.5) if chart.categories else _HEIGHT) + 0.2 * -(-len(names) // columns)
        figure = Figure((_WIDTH, height + 0.3 * alone), layout="constrained")
        axes = figure.add_subplot()
        (_dots if chart.shape == "dots" else _lines)(axes, chart)
        if names:
            dash = {"linestyle": ""} if chart.shape == "dots" else {"marker": ""} if chart.shape == "steps" else {}
            handles = [Line2D([], [], **_look(series, **dash)) for series in chart.series]
            length = 0.8 if chart.shape == "dots" else 2.6
            figure.legend(handles, names, loc="outside lower center", ncols=columns, handlelength=length, borderpad=0)
        if alone:
            figure.suptitle(chart.title, fontweight="bold")
        out = io.BytesIO()
        undated = {"Date": None} if plot_format == "svg" else None
        figure.savefig(out, format=plot_format, dpi=200, metadata=undated, bbox_inches="tight" if alone else None)
        return out.getvalue()


def _printable(name: str) -> str:
    """XML has no place for control characters. Long names tend to differ at their ends."""
    name = "".join(character if character.isprintable() else "?" for character in name)
    return name if len(name) <= _LONGEST_NAME else f"{name[:15]}…{name[16 - _LONGEST_NAME :]}"


def _look(series: Series, **changes: str) -> dict[str, Any]:
    options = {"color": _COLOURS, "marker": _MARKERS, "linestyle": _DASHES}
    return {name: choices[series.place % len(choices)] for name, choices in options.items()} | changes


def _band(point: Point) -> tuple[float, float]:
    return point.interval or (float("nan"), float("nan"))


def _lines(axes: Axes, chart: Chart) -> None:
    steps = chart.shape == "steps"
    for series in chart.series:
        look, points = _look(series), series.drawn
        xs, ys = [int(point.key) for point in points], [point.rate for point in points]
        if len(chart.series) <= _MOST_BANDS:
            low, high = zip(*map(_band, points), strict=True)
            axes.fill_between(xs, low, high, step="post" if steps else None, color=look["color"], alpha=0.12, lw=0)
        if steps:
            axes.step(xs, ys, where="post", **_look(series, marker=""))
            stops = [at for at, point in enumerate(points) if point.censored]
            axes.plot(xs, ys, "|", markevery=stops, color=look["color"], markersize=10, markeredgewidth=1.6)
        else:
            axes.plot(xs, ys, markevery=1 + len(xs) // _MOST_MARKERS, **look)
    axes.set(xlabel=chart.axis, ylabel=chart.measure, ylim=(-0.03, 1.03))
    axes.margins(x=0.02)
    if chart.shape == "sizes":
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)


def _dots(axes: Axes, chart: Chart) -> None:
    row_of, runs = {key: row for row, key in enumerate(chart.categories)}, len(chart.series)
    for order, series in enumerate(chart.series):
        look, shift = _look(series), (order - (runs - 1) / 2) * 0.7 / runs
        ys = [row_of[point.key] + shift for point in series.points]
        low, high = zip(*map(_band, series.points), strict=True)
        axes.hlines(ys, low, high, color=look["color"], alpha=0.4, linewidth=2)
        faces = [look["color"] if point.interval else "white" for point in series.points]
        rates = [point.rate for point in series.points]
        axes.scatter(rates, ys, 24, marker=look["marker"], facecolors=faces, edgecolors=look["color"], zorder=3)
    for row in range(0, len(row_of), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f6f7f8", zorder=0, linewidth=0)
    axes.set_yticks(range(len(row_of)), [textwrap.fill(_printable(words), 20) for words in chart.categories.values()])
    axes.set(xlabel=chart.measure, xlim=(-0.025, 1.025), ylim=(len(row_of) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
