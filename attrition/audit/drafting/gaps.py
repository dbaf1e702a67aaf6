"""What a draft left out of the prompt, in few enough lines that the owner reads them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from attrition.audit.drafting.passages import Sentence, joined
from attrition.constraints.quoting import words_in
from attrition.core.text import count

_MOST_LINES = 12
_MOST_WORDS_IN_AN_ITEM = 8
_FEWEST_OPENING_WORDS = 3
"""Fewer, such as "You must", would stand for many sentences."""


@dataclass(frozen=True)
class _Unruled:
    """A sentence, or a list with its lead-in."""

    text: str
    heading: str


def gaps_in(
    sentences: Sequence[Sentence], covered: Collection[int], facts: Sequence[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The lines to show, and the passages that are only counted there. `facts` are those passages' first words."""
    unruled = list(_unruled(sentences, covered))
    described = {each for fact in facts if (each := _named_by(fact, unruled))}
    gaps = [each for each in unruled if each not in described]
    if len(gaps) > _MOST_LINES:
        lines = [line for _, part in groupby(gaps, lambda gap: gap.heading) for line in _by_heading(list(part))]
    else:
        lines = list(map(_line, gaps))
    if described:
        passages = count(len(unruled) - len(gaps), "passage")
        lines.append(f"No rule came of {passages} that the model read as facts. The drafted scenario lists them.")
    return lines, tuple(each.text for each in unruled if each in described)


def _unruled(sentences: Sequence[Sentence], covered: Collection[int]) -> Iterator[_Unruled]:
    def place(at: int) -> object:
        """Neighbouring items of one list have the same."""
        return None if at in covered else sentences[at].leads if _is_an_item(sentences[at]) else at

    for key, places in groupby(range(len(sentences)), place):
        if key is not None:
            first, *_ = group = [sentences[at] for at in places]
            lead_ins = [lead for lead in first.leads if lead != first.heading] if _is_an_item(first) else []
            yield _Unruled(": ".join((*lead_ins, joined(group))), first.heading)


def _is_an_item(sentence: Sentence) -> bool:
    """It cannot stand alone, as "email" in a list of an account's fields cannot."""
    return not sentence.text.endswith(tuple(".!?。！？")) and len(words_in(sentence.text)) <= _MOST_WORDS_IN_AN_ITEM


def _named_by(opening: str, unruled: Sequence[_Unruled]) -> _Unruled | None:
    """None if several passages begin so, since an instruction may be among them."""
    words = words_in(opening)
    fitting = [
        each
        for each in unruled
        if (own := words_in(each.text))[: len(words)] == words and len(words) >= min(_FEWEST_OPENING_WORDS, len(own))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _line(gap: _Unruled) -> str:
    return f"No rule came of: “{gap.text}”"


def _by_heading(gaps: Sequence[_Unruled]) -> list[str]:
    if len(gaps) == 1 or not gaps[0].heading:
        return list(map(_line, gaps))
    texts = " ".join(f"“{gap.text}”" for gap in gaps)
    return [f"No rule came of {count(len(gaps), 'passage')} under “{gaps[0].heading}”: {texts}"]
