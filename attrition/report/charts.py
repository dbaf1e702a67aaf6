"""Which plots the runs call for, and the numbers behind each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from attrition.scoring.breakdowns import DIMENSIONS, WEAKEST_FIRST, Key, PassRate
from attrition.scoring.comparison import Standing
from attrition.scoring.intervals import Interval
from attrition.scoring.kinds import group_title, scoring_of
from attrition.scoring.metrics import Table
from attrition.scoring.wording import RATE, figure, span, survival_table

_HEADINGS = {
    "distance": ("How far back details are kept", "Share of details given back, by the turns since they were told."),
    "tokens": ("How far back, in tokens", "Share of details given back. A token is taken to be four characters."),
    "behaviour": ("Which expectations are met", "Share that were met, by the behaviour that had them, weakest first."),
    "rule": ("Which standing rules are met", "Share of verdicts that passed, weakest first."),
    "group": ("Which rules are met", "Share of verdicts that passed, by constraint group, weakest first."),
    "depth": ("As rules pile up", "Share of turns that passed, by the number of rules in force."),
    "turn": ("As the session goes on", "Share of turns that passed. Only sessions that lasted reach the later turns."),
    "age": ("As a rule gets older", "Share of verdicts that passed, by the turns since the rule was asked for."),
    "change": ("By kind of change", "Share of turns that passed, by what the user did to the rules."),
    "move": ("By topic move", "Share of turns that passed, by where the conversation went."),
}
_KEY_WORDS = {
    "change": {"add": "Rule added", "modify": "Rule changed", "remove": "Rule removed", "none": "No change"},
    "move": {"new": "New topic", "stay": "Same topic", "return": "Back to a topic"},
}


@dataclass(frozen=True)
class Point:
    key: Key
    rate: float
    interval: Interval | None
    censored: bool = False


@dataclass(frozen=True)
class Series:
    name: str
    place: int
    """The run's place among all runs, so that it looks the same in every plot."""
    points: Sequence[Point]

    @property
    def drawn(self) -> Sequence[Point]:
        """Those on its line. A rate that rests on one session would make the line leap."""
        return [point for point in self.points if point.interval] or self.points


@dataclass(frozen=True)
class Chart:
    name: str
    shape: Literal["steps", "line", "sizes", "dots"]
    """`sizes` is a line on a logarithmic scale."""
    title: str
    caption: str
    axis: str
    measure: str
    series: Sequence[Series]
    numbers: Table
    categories: Mapping[Key, str] = field(default_factory=dict)
    """For dots: each key's words, from the top down."""


def charts_of(standings: Sequence[Standing]) -> Iterator[Chart]:
    scored = {place: standing for place, standing in enumerate(standings) if standing.summary.turns}
    if lasting := {place: each for place, each in scored.items() if "survival" in scoring_of(each.kind).plots}:
        yield _survival(lasting)
    for name in _HEADINGS:
        rates = {
            place: each.summary.breakdowns[name]
            for place, each in scored.items()
            if name in scoring_of(each.kind).plots and each.summary.breakdowns[name]
        }
        if len({rate.key for rows in rates.values() for rate in rows}) > (name not in WEAKEST_FIRST):
            chart = _breakdown(name, scored, rates)
            if chart.shape == "dots" or any(len(series.drawn) > 1 for series in chart.series):
                yield chart


def _legend(standing: Standing) -> str:
    return f"{standing.name} (hunt)" if scoring_of(standing.kind).aimed else standing.name


def _survival(runs: Mapping[int, Standing]) -> Chart:
    curves = {place: each.summary.survival.steps for place, each in runs.items()}
    series = [
        Series(_legend(runs[place]), place, [Point(s.turn, s.surviving, s.interval, s.censored > 0) for s in steps])
        for place, steps in curves.items()
    ]
    tables = [(each.name, survival_table(each.summary)) for each in runs.values()]
    caption = "Kaplan-Meier, with 95% bands. A tick marks sessions that stopped with patience left."
    rows = [[name, *row] for name, table in tables for row in table.rows]
    numbers = Table("Survival", ("Run", *tables[0][1].columns), rows)
    axis, measure = "Scored turns", "Users with patience left"
    return Chart("survival", "steps", "How long users stay", caption, axis, measure, series, numbers)


def _breakdown(name: str, runs: Mapping[int, Standing], rates: Mapping[int, Sequence[PassRate]]) -> Chart:
    series = [
        Series(_legend(runs[place]), place, [Point(row.key, row.rate, row.interval) for row in rows])
        for place, rows in rates.items()
    ]
    by_key = [{row.key: row for row in rows} for rows in rates.values()]
    keys = sorted({key for rows in by_key for key in rows})
    categories: dict[Key, str] = {}
    if name in WEAKEST_FIRST:
        kinds = {row.key: runs[place].kind for place, rows in rates.items() for row in rows}
        keys.sort(key=lambda key: min(rows[key].rate for rows in by_key if key in rows))
        categories = {key: group_title(str(key), kinds[key]) if name == "group" else str(key) for key in keys}
    elif name in ("distance", "tokens"):
        categories = {key: f"up to {key:,}" for key in keys}
    elif name in _KEY_WORDS:
        categories = {key: words for key, words in _KEY_WORDS[name].items() if key in keys}
    axis, (title, caption) = DIMENSIONS[name].title, _HEADINGS[name]
    known = [point.interval is not None for each in series for point in each.points]
    if categories and not all(known):
        caption += " A hollow mark rests on one session."
    elif any(known) and not all(known):
        caption += " Rates from a single session are only in the numbers."
    numbers = Table(
        title,
        (axis, *(each.name for each in series)),
        [[categories.get(key, key), *(_cell(rows.get(key)) for rows in by_key)] for key in categories or keys],
    )
    shape: Literal["line", "dots"] = "dots" if categories else "line"
    measure = f"{DIMENSIONS[name].counts.capitalize()} passed, with 95% intervals"
    return Chart(f"by-{name}", shape, title, caption, axis, measure, series, numbers, categories)


def _cell(row: PassRate | None) -> str:
    if row is None:
        return "n/a"
    interval = f" ({span(row.interval, RATE)})" if row.interval else ""
    return f"{row.passed:,} of {row.total:,}: {figure(row.rate, RATE)}{interval}"
