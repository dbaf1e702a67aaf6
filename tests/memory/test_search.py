"""The search alone, against answers that are drawn at known rates."""

import math
from random import Random

import pytest

from attrition.memory.search import Answer, Outcome, Result, conclude, next_size

SIZES = sorted({round(100 * 1.08**step) for step in range(75)} | {32_000})


def searched(answer):
    answers = []
    while len(answers) < 64 and (size := next_size(answers, SIZES, 32_000, can_return=True)):
        answers.append(Answer(size, answer(size)))
    return conclude(answers, 32_000), answers


def at_rates(limit, within, beyond, rng):
    return lambda size: Outcome.PASSED if rng.random() < (within if size <= limit else beyond) else Outcome.FAILED


def test_noisy_limits_are_found_to_within_a_quarter():
    rng, near = Random(0), 0
    for _ in range(30):
        limit = math.exp(rng.uniform(6, 10))
        found, _ = searched(at_rates(limit, 0.9, 0.1, rng))
        near += found.result == Result.LIMIT and 0.75 * limit <= found.holds < found.fails <= 1.25 * limit
    assert near >= 27


def test_slips_that_do_not_grow_with_size_are_no_limit():
    rng = Random(0)
    assert Result.LIMIT not in {searched(at_rates(math.inf, 0.85, 0, rng))[0].result for _ in range(30)}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda size: Outcome.PASSED, (Result.NO_LIMIT, 32_000, None)),
        (lambda size: Outcome.FAILED, (Result.UNABLE, 0, 100)),
        (lambda size: Outcome.UNDECIDED, (Result.INCONCLUSIVE, 0, None)),
        (lambda size: Outcome.PASSED if size == 100 else Outcome.UNDECIDED, (Result.INCONCLUSIVE, 100, None)),
        (lambda size: Outcome.TOO_LONG, (Result.CONTEXT_WINDOW, 0, None)),
    ],
)
def test_what_is_not_a_limit_is_named(answer, expected):
    found, answers = searched(answer)
    assert found == expected and len(answers) < 20
