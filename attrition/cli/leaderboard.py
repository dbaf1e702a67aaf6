"""A comparison in the terminal."""

from collections.abc import Iterable

from attrition.cli.terminal import console, print_table, say
from attrition.report.leaderboard import changes_of, differences_of, has_leaderboard, identity_of, legend_of, unlike
from attrition.scoring.comparison import PAPER_COLUMNS, Comparison, Pair, column_labels
from attrition.scoring.kinds import scoring_of
from attrition.scoring.wording import figure


def print_comparison(comparison: Comparison) -> None:
    for pair in comparison.pairs:
        if pair.changes:
            print_table(*changes_of(pair))
            _print_conclusion(pair)
            console().print()
    if has_leaderboard(comparison):
        _print_leaderboard(comparison)
    for line in legend_of(comparison):
        say(line)
    for pair in comparison.pairs:
        if not pair.changes:
            console().print()
            _print_conclusion(pair)
            for columns, rows in differences_of(comparison, pair):
                print_table(columns, rows, right=range(1, 5))


def _print_conclusion(pair: Pair) -> None:
    say(pair.sentence, "bold")
    if pair.rules_sentence:
        say(pair.rules_sentence)
    if pair.flags:
        say(unlike(pair), "yellow")


def _print_leaderboard(comparison: Comparison) -> None:
    """A name has a line to itself, so that the eight columns fit in 80 characters."""
    labels = column_labels(comparison)
    titles = [PAPER_COLUMNS.get(name, name) for name in labels]

    def print_line(head: str, cells: Iterable[str], style: str = "") -> None:
        figures = "".join(f"  {cell:>{max(6, len(title))}}" for title, cell in zip(titles, cells, strict=True))
        say(f"{head:>8}{figures}", style)

    print_line("", titles, "bold")
    for row in comparison.leaderboard:
        rank, name, sessions = identity_of(row)
        noun = "session" if row.sessions == 1 else "sessions"
        say(f"{rank:<2} {name} ({sessions} {noun})", "bold")
        print_line("", (figure(row.metrics[key], label) for key, label in labels.items()))
        if scoring_of(row.kind).keeps_examples:  # Its figures are no means, and have no intervals.
            continue
        for side, head in enumerate(("95% from", "to")):
            ends = ((row.intervals[key] or (None, None))[side] for key in labels)
            print_line(head, map(figure, ends, labels.values()), "dim")
    console().print()
