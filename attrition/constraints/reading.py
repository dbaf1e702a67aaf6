"""From a raw reply to the text that constraints are checked on."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import InitVar, asdict, dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import regex

from attrition.constraints.context import Context, NoConversation
from attrition.constraints.fences import unfenced
from attrition.constraints.keywords import ZERO_WIDTH
from attrition.constraints.markdown import Rendered, render, roughly_rendered
from attrition.constraints.reasoning import without_reasoning
from attrition.constraints.structured import PARSERS, FormatError
from attrition.core.records import Rule
from attrition.core.text import well_formed

Span = tuple[int, int]
MAX_SPANS = 30

_MARGIN = re.compile(rf"[\s{ZERO_WIDTH}]*")
# Normalising sorts each run of combining marks in quadratic time, so long runs are taken in parts.
_NORMALISING_PART = re.compile(r"(?s).{1,1000}[^\x00-\x7f]{0,1000}")


def _tidy(text: str) -> str:
    text = well_formed(text).replace("\r\n", "\n")
    if not text.isascii():
        text = "".join(unicodedata.normalize("NFC", part) for part in _NORMALISING_PART.findall(text))
    return text[run_length(_MARGIN, text) : len(text) - run_length(_MARGIN, text[::-1])]


def run_length(pattern: re.Pattern[str] | regex.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0


def answer_of(reply: str) -> str:
    """The reply without its reasoning, normalised and trimmed."""
    return _tidy(without_reasoning(reply))


def structured_format(rules: Iterable[Rule]) -> str | None:
    """The format among `rules` whose content, not its syntax, the other rules are about."""
    return next((rule.args["mode"] for rule in rules if rule.id == "format" and rule.args["mode"] in PARSERS), None)


@dataclass(frozen=True)
class Reading:
    """One reply, unwrapped. Most constraints want `text`."""

    answer: str
    """The reply without its reasoning."""
    body: str
    """The answer without a code fence around the whole of it."""
    text: str
    """What a reader gets: the content, where a structured format was asked for and met, or else the body."""
    # It leads to the live run, so it is no field: plugins copy and pickle readings, and turn them into dicts.
    _context: InitVar[Callable[[], Context]] = Context
    _plain_only: ClassVar[bool] = False

    def __post_init__(self, _context: Callable[[], Context]) -> None:
        vars(self)["_context"] = _context

    def __getstate__(self) -> dict[str, object]:
        return asdict(self) | {"_context": partial(replace, vars(self)["_context"]())}

    @classmethod
    def of(cls, answer: str, structure: str | None = None, context: Callable[[], Context] = Context) -> "Reading":
        body = text = unfenced(answer)
        if structure:
            with suppress(FormatError):
                text = "\n\n".join(filter(None, map(_tidy, PARSERS[structure](body))))
        return cls(answer, body, text, context)

    @cached_property
    def context(self) -> Context:
        """The conversation so far."""
        if self._plain_only:
            raise NoConversation
        context: Context = vars(self)["_context"]()
        return context

    @cached_property
    def _rendered(self) -> Rendered:
        return render(self.text)

    @cached_property
    def _roughly_rendered(self) -> str:
        return roughly_rendered(self.text)


class PlainReading(Reading):
    """A reading with no benefit of the doubt.

    The witness is held to it, so that no stack is drawn that only a generous reader would call met. What it passes
    decides the draws: change that, and a seed gives other messages.
    """

    _plain_only = True
