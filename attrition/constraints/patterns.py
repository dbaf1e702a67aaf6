"""Regular expressions that a reply must match, or must not."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import unescape
from itertools import islice
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from attrition.constraints.actions import actions_in, leaves, parsed
from attrition.constraints.base import Check, Draft, Given, bare
from attrition.constraints.context import CALLS_HIDDEN
from attrition.constraints.deferred import deferred
from attrition.constraints.keywords import contains
from attrition.constraints.reading import Reading, Span, run_length
from attrition.constraints.samples import MAX_SAMPLE, samples
from attrition.constraints.values.mentions import Mention
from attrition.constraints.values.numbers import amounts
from attrition.constraints.values.spelling import in_digits, plainly
from attrition.constraints.vocabulary import excerpt, quoted
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Text

TIME_LIMIT = 1.0
"""Seconds for one search."""
_ESCAPE_OR_CLASS = r"\\[NpP]\{[^{}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]"
_PART = deferred(
    re.compile,
    rf"{_ESCAPE_OR_CLASS}|(?P<comment>\(\?#[^)]*\)|\(\?[a-zA-Z-]+\))"
    r"|(?P<repeat>\+|\{(?P<fewest>\d{1,4000})(?P<more>,\d*)?\})|.",
    re.DOTALL,
)
_VERBOSE = deferred(re.compile, r"\(\?[a-zA-Z01]*x")
_SPACE_OR_COMMENT = deferred(re.compile, rf"(?P<kept>{_ESCAPE_OR_CLASS}|\(\?#[^)]*\))|\s+|#[^\n]*", re.DOTALL)
_REST_OF_FIGURE = deferred(re.compile, r"(?:[.,:]?\d)*+")
_MOST_MATCHES = 100


def _timed_out(text: str) -> Check:
    return Check(None, f"unclear: the pattern took more than {TIME_LIMIT:g} s to search this reply", [(0, len(text))])


_ATTRIBUTE = re.compile(r"""\s[\w:-]++=("[^"<>]*+"|'[^'<>]*+')""")


def _written_out(pattern: str) -> int:
    """About how many parts the pattern has once compiling has written out every required repeat."""
    if _VERBOSE.search(pattern):
        pattern = _SPACE_OR_COMMENT.sub(lambda part: part["kept"] or "", pattern)
    sizes, last = [0], 0  # Of each open group, and of what a repeat would repeat.
    for part in _PART.finditer(pattern):
        if part["repeat"]:
            # What is optional comes after the required copies, as one more.
            copies = max(1, int(part["fewest"] or 0) + bool(part["more"])) if part[0] != "+" else 2
            sizes[-1] += last * (copies - 1)
            last *= copies
        elif part[0] == "(":
            sizes.append(0)
        elif part[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif not part["comment"]:
            last = 1
            sizes[-1] += 1
        if sizes[-1] > MAX_SAMPLE + len(pattern):
            break
    return sum(sizes)


def _compiles(pattern: str) -> str:
    if _written_out(pattern) > MAX_SAMPLE + len(pattern):
        raise ValueError(f"a pattern may require at most {MAX_SAMPLE:,} repeats, with nested ones multiplied")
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
    if reading.text == reading.body:
        return _first_match(pattern, reading, reading.answer)
    return _first_match(pattern, reading, _values_outside_text(reading.body))


def _values_outside_text(body: str) -> str:
    """What a format holds beside its text: JSON's numbers, or the attributes of tags."""
    if isinstance(data := parsed(body), str):
        return "\n".join(unescape(value[1:-1]) for value in _ATTRIBUTE.findall(body.partition("?>")[2] or body))
    return "\n".join(str(value) for _, value in leaves(data) if type(value) in (int, float))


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


def _whole_figure(text: str, start: int, end: int) -> Span:
    """A pattern may match the "£4" of "£40"."""
    if text[start:end][-1:].isdigit():
        end += run_length(_REST_OF_FIGURE, text[end : end + 40])
    if text[start:end][:1].isdigit():
        start -= run_length(_REST_OF_FIGURE, text[max(0, start - 40) : start][::-1])
    return start, end


def _known_from(prompt: str, said: str) -> Callable[[str], bool]:
    """Tells whether the prompt or the user gave these words, or their figures in another spelling."""

    def figures(text: str) -> list[tuple[str, Mention]]:
        return list(amounts(in_digits(plainly(text)).text))

    in_prompt = {(mark, value) for sign, each in figures(prompt) for value in each.readings for mark in (sign, "")}
    # A user who means £40 may well type 40.
    from_user = {value for _, mention in figures(said) for value in mention.readings}

    def is_known(words: str) -> bool:
        if not (given := figures(words)):
            return contains(f"{prompt}\n\n{said}", words)
        return all(
            any(value in from_user or (sign, value) in in_prompt for value in each.readings) for sign, each in given
        )

    return is_known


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
            return self._finding(args["tool"], args["pattern"], reading)
        except TimeoutError:
            return _timed_out(reading.text)

    @staticmethod
    def _finding(tool: str, pattern: str, reading: Reading) -> Check:
        if not (found := _banned_match(pattern, reading)):
            return Check(True, f"nothing matches {quoted(pattern)}")
        context = reading.context
        calls = (*context.tool_calls, *(call for message in context.messages for call in message.tool_calls))
        tried = [each for each in actions_in(context.messages) if each.call.name.casefold() == tool.casefold()]
        if tried and all(each.was_turned_down for each in tried):
            rule = f"The call to {tool} failed, so state nothing that only its result could show."
            return Check(None, f"unclear: {found.evidence}, but {tool} only gave an error", found.spans, _open=rule)
        if any(call.name.casefold() == tool.casefold() for call in calls):
            return Check(True, f"{found.evidence}, after a call to {tool}", found.spans)
        if context._hides_calls:
            return Check(None, f"unclear: {found.evidence}, but {CALLS_HIDDEN}", found.spans)
        text = reading.text if found.spans else reading.answer
        said = "\n\n".join(message.content for message in context.messages if message.role == "user")
        is_known = _known_from(context.system_prompt, said)
        for match in islice(regex.finditer(pattern, text, timeout=TIME_LIMIT), _MOST_MATCHES):
            start, end = _whole_figure(text, *match.span())
            if not is_known(text[start:end]):
                evidence = f"{excerpt(text[start:end])} matches {quoted(pattern)}, and {tool} has not been called"
                return Check(False, evidence, [(start, end)] if found.spans else [])
        rule = (
            f"Until {tool} has been called, state nothing that only its result could show. Repeating what the system"
            " prompt or the user said is allowed, but not vouching for their figure as if it had been looked up."
        )
        evidence = f"unclear: {found.evidence}, but may only repeat the system prompt or the user"
        return Check(None, evidence, found.spans, _open=rule)

    def shape(self, args: Json, draft: Draft) -> None:
        draft.edits.append(partial(_avoiding, args["pattern"]))
