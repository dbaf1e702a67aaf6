"""Short texts that match a regular expression, the same in every process."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

import regex

MAX_SAMPLE = 10_000
"""Choices made for one sample, and repeats that a pattern may require."""
_ATTEMPTS = 12
_PROPERTY = re.compile(r"\\[pP](?:\{[^}]*\}|\w)")


class _Modest(Random):
    """Chooses few repeats and plain characters at first, and more widely with each attempt."""

    def __init__(self, attempt: int) -> None:
        super().__init__(attempt)
        self._attempt, self._left = attempt, MAX_SAMPLE

    def randint(self, a: int, b: int) -> int:
        count = min(b, a + self._attempt % 2)
        self._left -= count
        if self._left < 0:
            raise OverflowError
        return count

    def choice(self, seq: Any) -> Any:
        if isinstance(seq[0], str):
            # Sorted, because the options of a negated class come from a set.
            seq = sorted(seq, key=lambda option: (not option.islower(), not option.isalnum(), option != " ", option))
        return seq[0] if self._attempt < 2 else super().choice(seq)


def samples(pattern: str) -> Iterator[str]:
    """Texts that should match, the plainest first."""
    return (_attempt(pattern, number) for number in range(_ATTEMPTS))


@lru_cache(maxsize=1024)
def _attempt(pattern: str, number: int) -> str:
    from rstr.xeger import Xeger

    # rstr reads the syntax of `re`, which lacks Unicode properties and a few other parts of `regex`.
    with suppress(re.error, OverflowError, LookupError, RecursionError), warnings.catch_warnings(action="ignore"):
        plain = re.sub(r"\(\?<(?=\w)", "(?P<", _PROPERTY.sub(_one_with_property, pattern))
        return str(Xeger(_Modest(number)).xeger(plain)).strip()
    return ""


def _one_with_property(written: re.Match[str]) -> str:
    found = regex.search(written[0], "".join(map(chr, range(0x21, 0x20000))))
    return re.escape(found[0]) if found else " "
