"""Markdown code fences."""

import re

_FENCE = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(`{3,}+|~{3,}+)(.*)", re.MULTILINE)


def _blocks(text: str) -> list[tuple[re.Match[str], re.Match[str] | None]]:
    """Each opening fence with its closing one, by CommonMark's rules."""
    blocks: list[tuple[re.Match[str], re.Match[str] | None]] = []
    opening = None
    for fence in _FENCE.finditer(text):
        marks, rest = fence.groups()
        if opening is None:
            if not (marks[0] == "`" and "`" in rest):
                opening = fence
        elif marks.startswith(opening[1]) and not rest.strip():
            blocks.append((opening, fence))
            opening = None
    return [*blocks, (opening, None)] if opening else blocks


def has_open_fence(text: str) -> bool:
    return any(closing is None for _, closing in _blocks(text))


def unfenced(text: str) -> str:
    """What is inside, if the whole text is one fenced block."""
    if not text.startswith(("```", "~~~")):
        return text
    blocks = _blocks(text)
    if len(blocks) == 1:
        opening, closing = blocks[0]
        if closing and opening.start() == 0 and closing.end() == len(text):
            return text[opening.end() : closing.start()].strip()
    return text
