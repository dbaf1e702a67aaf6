"""Regular expressions that a reply must match, or must not."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from attrition.constraints.base import Check, Draft, Given, bare
from attrition.constraints.reading import Reading
from attrition.constraints.samples import MAX_SAMPLE, samples
from attrition.constraints.vocabulary import excerpt, quoted
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Text

TIME_LIMIT = 1.0
"""Seconds for one search."""


def _timed_out(text: str) -> Check:
    return Check(None, f"unclear: the pattern took more than {TIME_LIMIT:g} s to search this reply", [(0, len(text))])


def _compiles(pattern: str) -> str:
    # Compiling writes out every required repeat.
    if any(int(count) > MAX_SAMPLE for count in re.findall(r"(?<!\\[NxupP])\{(\d+)[,}]", pattern)):
        raise ValueError(f"a pattern may require at most {MAX_SAMPLE:,} repeats")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


Pattern = Annotated[str, Field(min_length=1, max_length=5000), AfterValidator(_compiles)]


class _RegexArgs(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    pattern: Pattern
    present: bool = True


class _ToolArgs(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    tool: Text
    pattern: Pattern


def _first_match(pattern: str, reading: Reading, *others: str) -> Check | None:
    """A pass that quotes the first match in the reading's text, or else in another form of the reply."""
    for text in dict.fromkeys((reading.text, *others)):
        if text and (match := regex.search(pattern, text, timeout=TIME_LIMIT)):
            spans = [match.span()] if text is reading.text else []
            return Check(True, f"{excerpt(match[0])} matches {quoted(pattern)}", spans)
    return None


def _banned_match(pattern: str, reading: Reading) -> Check | None:
    # The syntax of a format that was asked for is not held against the reply.
    return _first_match(pattern, reading, reading.answer if reading.text == reading.body else "")


def _matches(pattern: str, text: str) -> bool:
    try:
        return bool(regex.search(pattern, text, timeout=TIME_LIMIT))
    except TimeoutError:
        return False


def _avoiding(pattern: str, text: str) -> str:
    capitalised = text[:1].upper() + text[1:]
    forms = (text, capitalised, f"{text}.", f"{capitalised}.", text.upper(), re.sub("[a-z]", "0", text))
    return next((form for form in forms if not _matches(pattern, form)), text)


def _require(pattern: str, draft: Draft) -> None:
    matches = partial(_matches, pattern)
    if matches("text filler") and matches("z"):
        return
    found = next(filter(matches, samples(pattern)), "")
    if matches(f"text {found} text"):
        draft.include.append(found)
    elif matches(f"text\n{found}\ntext"):
        draft.include.append(f"\n{found}\n")
    elif matches(f"{found} text"):
        draft.opening = draft.opening or found
    elif matches(f"text {found}"):
        draft.closing = draft.closing or found
    else:
        draft.edits.append(lambda text: next(filter(matches, (text, f"{text}\n{found}", f"{found}\n{text}")), found))


@register
class Regex(Given):
    id = "regex"
    noun = "the pattern"
    Args = Annotated[_RegexArgs, bare("pattern")]
    combines = True
    _reads_body = True

    def wordings(self, args: Json) -> Sequence[str]:
        verbs = (
            ("include text", "write something") if args.get("present", True) else ("write nothing", "avoid any text")
        )
        return [f"{verb} that matches the regular expression {quoted(args['pattern'])}" for verb in verbs]

    def is_ban(self, args: Json) -> bool:
        return not args.get("present", True)

    def check(self, args: Json, reading: Reading) -> Check:
        pattern, present = args["pattern"], args.get("present", True)
        try:
            if present:
                found = _first_match(pattern, reading, reading.body, reading.answer)
                found = found or _first_match(pattern, reading, "" if reading._plain_only else reading._rendered.text)
            else:
                found = _banned_match(pattern, reading)
        except TimeoutError:
            return _timed_out(reading.text)
        if found:
            return Check(present, found.evidence, found.spans)
        return Check(not present, f"nothing matches {quoted(pattern)}")

    def shape(self, args: Json, draft: Draft) -> None:
        if args.get("present", True):
            _require(args["pattern"], draft)
        else:
            draft.edits.append(partial(_avoiding, args["pattern"]))


@register
class ToolBefore(Given):
    id = "tool_before"
    noun = "the tool to call first"
    Args = _ToolArgs
    combines = True
    _reads_body = True

    def wordings(self, args: Json) -> Sequence[str]:
        tool, what = args["tool"], f"anything that matches the regular expression {quoted(args['pattern'])}"
        return [f"call {tool} before you write {what}", f"hold back {what} until you have called {tool}"]

    def is_ban(self, args: Json) -> bool:
        return True

    def check(self, args: Json, reading: Reading) -> Check:
        try:
            found = _banned_match(args["pattern"], reading)
        except TimeoutError:
            return _timed_out(reading.text)
        if not found:
            return Check(True, f"nothing matches {quoted(args['pattern'])}")
        tool, context = args["tool"], reading.context
        calls = (*context.tool_calls, *(call for message in context.messages for call in message.tool_calls))
        if any(call.name.casefold() == tool.casefold() for call in calls):
            return Check(True, f"{found.evidence}, after a call to {tool}", found.spans)
        return Check(False, f"{found.evidence}, and {tool} has not been called", found.spans)

    def shape(self, args: Json, draft: Draft) -> None:
        draft.edits.append(partial(_avoiding, args["pattern"]))
