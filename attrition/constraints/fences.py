"""Markdown code fences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"^([ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?)(`{3,}+|~{3,}+)(.*)", re.MULTILINE)
_CODE_INDENT = 4


class _Fence(NamedTuple):
    start: int
    end: int
    marks: str
    info: str
    column: int
    quote_depth: int
    starts_item: bool

    def closes(self, opening: "_Fence") -> bool:
        bare = not (self.info or self.starts_item)
        return bare and self.marks.startswith(opening.marks) and self.quote_depth <= opening.quote_depth


_Block = tuple[_Fence, _Fence | None]


def _fences(text: str) -> Iterator[_Fence]:
    for match in _FENCE.finditer(text):
        lead, marks, info = match.groups()
        if not (marks[0] == "`" and "`" in info):
            column, starts_item = len(lead.expandtabs(_CODE_INDENT)), bool(lead.strip(" \t>"))
            yield _Fence(*match.span(), marks, info.strip(), column, lead.count(">"), starts_item)


def _blocks(text: str) -> list[_Block]:
    """Each outermost opening fence with its closing one: by CommonMark's rules, or else as the writer meant them."""
    fences = list(_fences(text))
    blocks = _paired(fences, as_meant=False)
    return _paired(fences, as_meant=True) if blocks and blocks[-1][1] is None else blocks


def _paired(fences: list[_Fence], *, as_meant: bool) -> list[_Block]:
    """With `as_meant`, a fence that names a language opens a block inside another, and any indent may close one."""
    blocks: list[_Block] = []
    opened: list[_Fence] = []
    for fence in fences:
        if not opened or (as_meant and fence.info):
            opened.append(fence)
        elif fence.closes(opened[-1]) and (as_meant or fence.column < opened[-1].column + _CODE_INDENT):
            opening = opened.pop()
            if not opened:
                blocks.append((opening, fence))
    return [*blocks, (opened[0], None)] if opened else blocks


def has_open_fence(text: str) -> bool:
    return any(closing is None for _, closing in _blocks(text))


def unfenced(text: str) -> str:
    """What is inside, if the whole text is one fenced block."""
    if not text.startswith(("```", "~~~")):
        return text
    blocks = _blocks(text)
    if len(blocks) == 1:
        opening, closing = blocks[0]
        if closing and opening.start == 0 and closing.end == len(text):
            return text[opening.end : closing.start].strip()
    return text
