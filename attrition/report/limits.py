"""Runs of `limits` as plots, and side by side."""

from collections.abc import Iterator, Mapping, Sequence

from attrition.core.text import count
from attrition.memory.abilities import WORDS, Ability, Limit, measured_in
from attrition.report.charts import Chart, Point, Series
from attrition.scoring.compared_runs import names_for
from attrition.scoring.comparison import Comparison, Pair
from attrition.scoring.metrics import Table
from attrition.scoring.results import Results

Measured = Mapping[Ability, Limit]
_MARGIN = 1.25
"""A limit is measured to about a quarter, so two that are closer than this do not differ."""


def _measured(results: Sequence[Results]) -> dict[str, Measured]:
    """By each run's name. It is empty for another kind of run."""
    return {
        name: {limit.ability: limit for limit in (measured_in(each.run) if each.run else ())}
        for name, each in zip(names_for(results), results, strict=True)
    }


def limit_charts(results: Sequence[Results]) -> Iterator[Chart]:
    measured = _measured(results)
    for ability, words in WORDS.items():
        series, rows = [], list[Sequence[str | int]]()
        for place, (name, limits) in enumerate(measured.items()):
            tried = limits[ability].tried if ability in limits else ()
            rows += [[name, each.size, each.passed, each.failed, each.undecided] for each in tried]
            decided = [each for each in tried if each.passed or each.failed]
            if points := [Point(each.size, each.passed / (each.passed + each.failed), None) for each in decided]:
                series.append(Series(name, place, points))
        if series:
            title, axis = f"{words.title} ({ability})", f"{words.noun.capitalize()}s"
            caption = "Share of questions answered right at each size. Many sizes were asked at only once."
            numbers = Table(title, ("Run", axis, "Passed", "Failed", "No verdict"), rows)
            yield Chart(f"limit-{ability}", "sizes", title, caption, axis, "Questions passed", series, numbers)


def with_limits_compared(comparison: Comparison, results: Sequence[Results]) -> Comparison:
    """Each assistant is asked at other sizes, so what is compared is the limits, and not the questions."""
    measured = _measured(results)

    def compared(pair: Pair) -> Pair:
        before, after = measured[pair.baseline], measured[pair.run]
        if not (both := [ability for ability in after if ability in before]):
            return pair
        changes = "; ".join(_change(before[ability], after[ability]) for ability in both)
        sentence = f"{pair.run} against {pair.baseline}: {changes}."
        flags = tuple(flag for flag in pair.flags if not flag.startswith(("sessions", "only")))
        return pair.model_copy(update={"sentence": sentence, "flags": flags, "paired": True, "sessions": len(both)})

    return comparison.model_copy(update={"pairs": tuple(map(compared, comparison.pairs))})


def _change(before: Limit, after: Limit) -> str:
    def is_below(one: Limit, other: Limit) -> bool:
        return one.fails is not None and one.fails <= other.holds and one.holds * _MARGIN < other.holds

    reading = "worse" if is_below(after, before) else "better" if is_below(before, after) else "not shown to differ"
    return f"{after.ability} is {reading} ({after.holds:,} against {count(before.holds, WORDS[after.ability].noun)})"
