"""What a reply has added to a list or a text that it otherwise gives rightly."""

import re
from collections.abc import Sequence

from attrition.constraints.reading import Span

_LINE = re.compile(r"[^\n]+")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"[.!?](?!\w)|$")
_ENTRY = re.compile(r"(?:(?! and )[^,;])+")
_REMARK = re.compile(r"\([^()]*\)")
_WORD = re.compile(r"(?!and\b)\b[^\W\d_]{2,}")


def extra_entry(text: str, items: Sequence[Span]) -> Span | None:
    """The first entry that is none of the `items`, in the bullets or the enumeration that holds them."""
    text = _REMARK.sub(lambda remark: " " * len(remark[0]), text)
    lines = list(_LINE.finditer(text))
    bullets = [line.span() for line in lines if _BULLET.match(line[0])]
    entries = bullets if any(_within(bullet, items) for bullet in bullets) else []
    for line in lines:
        if len(listed := _within(line.span(), items)) > 1:
            # Without a colon, what comes before the first item is the sentence's own opening.
            colon = text.rfind(":", line.start(), listed[0][0])
            end = _SENTENCE_END.search(text, listed[-1][1], line.end())
            assert end
            start = colon + 1 if colon >= 0 else listed[0][0]
            entries += [entry.span() for entry in _ENTRY.finditer(text, start, end.start())]
    return next((entry for entry in entries if _WORD.search(text, *entry) and not _within(entry, items)), None)


def _within(span: Span, items: Sequence[Span]) -> list[Span]:
    return [item for item in items if item[0] < span[1] and span[0] < item[1]]
