"""Telling a model's reasoning from its answer."""

import re
from itertools import islice

from attrition.constraints.fences import has_open_fence
from attrition.constraints.keywords import ZERO_WIDTH

_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think")
# Patterns for what opens and closes reasoning. A server that does not know a model's marks passes them on.
_MARKS = (
    *((f"(?i:<{tag}>)", f"(?i:</{tag}>)") for tag in _TAGS),
    (r"\[THINK\]", r"(?i:\[/THINK\])"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Cohere
    (r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>", r"<\|end\|>"),  # gpt-oss
    (r'<details type="reasoning"[^<>]{0,200}>', "</details>"),  # Open WebUI
)
_OPENING = re.compile(rf"[\s{ZERO_WIDTH}]*+(?:{'|'.join(f'({opening})' for opening, _ in _MARKS)})")
_PROMPTED = re.compile(r"(?i)\s*+<(?:thinking|thought|reasoning)>")
# Cohere's models and gpt-oss mark the answer too.
_ANSWER_OPENING = re.compile(r"\s*+(?:<\|START_RESPONSE\|>|(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>)")
_ANSWER_CLOSING = re.compile(r"<\|(?:END_RESPONSE|return|end)\|>\s*+\Z")
_LONE_CLOSING = re.compile("</think>")
_LONE_CLOSINGS_TRIED = 10
_PAIRS = ("``", '""', "''", "“”", "‘’", "«»", "()", "**")
_MID_SENTENCE = re.compile(r"(?:[^\s.!?。][ \t]++|:\s*+)\Z")
_SENTENCE_GOES_ON = re.compile(r"[,;:)]|[.!?](?!\S)")


def may_be_shown(reply: str) -> bool:
    """Whether it opens with a tag that prompts ask for. Unlike a model's own marks, an app may not take that out."""
    return bool(_PROMPTED.match(reply))


def without_reasoning(reply: str) -> str:
    """What follows the reasoning. Reasoning that is never closed leaves nothing."""
    start = 0
    while opening := _OPENING.match(reply, start):
        closing = re.compile(next(marks[1] for marks, found in zip(_MARKS, opening.groups(), strict=True) if found))
        tags = closing.finditer(reply, opening.end())
        if (tag := next(tags, None)) is None:
            return ""
        if _between_marks(tag):
            tag = next((later for later in tags if not _between_marks(later)), tag)
        start = tag.end()
    if marked := _ANSWER_OPENING.match(reply, start):
        return _ANSWER_CLOSING.sub("", reply[marked.end() :])
    if start:
        return reply[start:]
    # Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
    lone = islice(_LONE_CLOSING.finditer(reply), _LONE_CLOSINGS_TRIED)
    return next((reply[tag.end() :] for tag in lone if not _is_quoted(tag)), reply)


def _between_marks(tag: re.Match[str]) -> bool:
    return tag.string[max(0, tag.start() - 1) : tag.start()] + tag.string[tag.end() : tag.end() + 1] in _PAIRS


def _is_quoted(tag: re.Match[str]) -> bool:
    """Whether the tag is part of what is said: in a sentence, in quotes, in code, or after its opening tag."""
    before, after = tag.string[: tag.start()], tag.string[tag.end() :]
    line_before, line_after = before.rpartition("\n")[2].replace('\\"', ""), after.partition("\n")[0]
    return bool(
        _between_marks(tag)
        or _MID_SENTENCE.search(before)
        or _SENTENCE_GOES_ON.match(after)
        or any(line_before.count(mark) % 2 and mark in line_after for mark in '"`')
        or before.count("<think>") > before.count("</think>")
        or (before.endswith(("<code>", "<![CDATA[")) or after.startswith("</"))
        or has_open_fence(before)
    )
