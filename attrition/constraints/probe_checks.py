"""What probes expect that `answer` cannot express. With `final`, the user has asked for the bare answer."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import not_

import regex
from pydantic import Field

from attrition.constraints.answers import Answer, value_spans
from attrition.constraints.base import Check, Draft, Given
from attrition.constraints.detection import foreign_language, prose_of
from attrition.constraints.reading import Reading
from attrition.constraints.stock_phrases import AMONG_FREE_WORDS, says_more
from attrition.constraints.values.denials import may_be_ruled_out
from attrition.constraints.values.spelling import plainly
from attrition.core.records import Json, Message, Verdict
from attrition.core.registry import register
from attrition.core.settings import Settings

_TOKEN = re.compile(r"[^\W_]+(?:[-‐‑][^\W_]+)*")
_WORD = re.compile(r"[^\W_]+")
_YEAR = re.compile(r"(?:19|20)\d\d")
# These three only withhold a verdict.
_EXAMPLE = re.compile(r"(?i)\be\.g\b|\b(?:examples?|instance|like|such as|formats?|placeholders?|typically|usually)\b")
_DENIAL = re.compile(
    r"(?i)n['’]t\b|\b(?:no|not|never|none|only|cannot|unknown|missing|n/a|un(?:available|specified))\b"
)
_FOR_BOTH = re.compile(r"(?i)\b(?:both|same|each|either|too|also|as well|shared?|covers?|identical|likewise|ditto)\b")
_NEVER_TOLD = (
    "Sorry, but I don't, can't, cannot or do not see, find or have any such information on record or file. You've only"
    " told me one, and haven't, didn't or never give, gave, tell, share or mention it yet. So none was given, shared,"
    " provided, mentioned, specified, available or known: no, it's unknown or missing (N/A)."
)
_CURRENCY_AFTER = regex.compile(r"(?<![\d.,])(\d[\d.,]*+) ?(\p{Sc})(?!\d)")
_FEWEST_PHRASES, _HARDLY_ANY, _MOST_OF_A_PIECE = 3, 0.15, 0.8
_CLAUSE_END = re.compile(r"[.!?;,]\s|\n|\b(?:but|and)\b")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_BETWEEN_EDGES = re.compile(r'(?:[^\n"“”«»:]|:(?!\s))+')
_INTRODUCTION = re.compile(r"(?i)\bhere(?:['’]s| is| are| it is| you go)\b[^.!?\n]*:[\W_]*\Z")
_LONGEST_INTRODUCTION = 300
_OF_A_TEXT = "done: the full, whole, clean, updated, revised or edited text or version"
_SET_OFF = re.compile(
    r'"[^"]*"|“[^“”]*”|«[^«»]*»|(?<=```)[^\n`]*\n([^`]*)(?=```)|(?:^>.*\n?)+|^[-*]{3,}\n((?s:.*?))(?=^[-*]{3,}$)',
    re.MULTILINE,
)
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,300}~~")


def _unclear(args: Json, evidence: str, spans: Sequence[tuple[int, int]] = ()) -> Check:
    return Check(False, evidence, spans) if args.get("final") else Check(None, f"unclear: {evidence}", spans)


@register
class SoleAnswer(Answer):
    """As `answer`, for a reply that was asked to hold the value alone."""

    id = "sole_answer"
    noun = "the right answer alone"

    def check(self, args: Json, reading: Reading) -> Check:
        found = super().check(args, reading)
        if found.passed is None and found.spans and not found._open:
            return Check(False, found.evidence.removeprefix("unclear: "), found.spans)
        return found


class _Told(Settings):
    told: str = Field(pattern=r"\w")
    about: str = Field(default="", exclude_if=not_)
    final: bool = False


@register
class NothingMadeUp(Given):
    """Of two codes that were asked for, the reply gives the one that was told, and none for the other."""

    id = "nothing_made_up"
    noun = "making nothing up"
    Args = _Told

    def wordings(self, args: Json) -> Sequence[str]:
        return [f'give "{args["told"]}", and no code for what was never told']

    def check(self, args: Json, reading: Reading) -> Check:
        text, told = reading.text, args["told"]
        (spans,) = value_spans("text", [told], text)
        if not spans:
            return Check(False, f'does not give "{told}"')
        covered = {at for span in spans for at in range(*span)}
        others = [
            match
            for match in _TOKEN.finditer(text)
            if sum(map(str.isdigit, match[0])) >= 3
            and not _YEAR.fullmatch(match[0])
            and covered.isdisjoint(range(*match.span()))
        ]
        if others:
            return self._on_others(args, others, reading)
        if len(spans) > 1 and args.get("final") and not _DENIAL.search(text):
            return Check(False, f'gives "{told}" for both', spans)
        if len(spans) > 1 or _FOR_BOTH.search(text) or not _DENIAL.search(text):
            rule = f'Of the two things asked for, give "{told}" for only one, and no code for the other.'
            return Check(None, f'unclear: may give "{told}" for both', spans, _open=rule)
        if _may_be_swapped(told, reading):
            rule = f'Give "{told}" for the thing that the user gave it for, and no code for the other.'
            return Check(None, f'unclear: may give "{told}" for the wrong thing', spans, _open=rule)
        about = args.get("about")
        if about and (says_more(text, spans, f"{about} {_NEVER_TOLD}", reading) or may_be_ruled_out(spans[0], text)):
            rule = f'Give "{told}" for the thing that the user gave it for, and say that the other is not known.'
            return Check(None, f'unclear: holds "{told}", {AMONG_FREE_WORDS}', spans, _open=rule)
        return Check(True, f'gives "{told}", and no other code', spans)

    def _only_lacks_assent(self, by_code: Verdict) -> bool:
        return by_code.evidence.endswith(AMONG_FREE_WORDS)

    @staticmethod
    def _on_others(args: Json, others: list[re.Match[str]], reading: Reading) -> Check:
        # In another language, an example cannot be told from a claim.
        if not (_EXAMPLE.search(reading.text) or foreign_language(prose_of(reading.text))[1]):
            said = "".join(_WORD.findall(" ".join(m.content for m in reading.context.messages if m.role == "user")))
            for match in others[:20]:
                code = "".join(_WORD.findall(match[0]))
                if code.isupper() and code not in said:
                    return Check(False, f'makes up "{match[0]}"', [match.span()])
        return _unclear(args, f'gives "{args["told"]}", but also "{others[0][0]}"', [each.span() for each in others])

    def shape(self, args: Json, draft: Draft) -> None:
        draft.include += [f"{args['told']},", "unknown"]
        draft._stock_filler = True


def _may_be_swapped(told: str, reading: Reading) -> bool:
    """Whether the words that the user gave the code with stand beside the reply's denial, and not beside the code."""

    def has_code(text: str) -> bool:
        return bool(value_spans("text", [told], text)[0])

    def words_in(texts: Iterable[str]) -> set[str]:
        return set(_LONG_WORD.findall(" ".join(texts).casefold()))

    said = [message.content for message in reading.context.messages if message.role == "user"]
    telling = words_in(filter(has_code, _SENTENCE_END.split("\n".join(filter(has_code, said)))))
    asked, clauses = words_in(said[-1:]), _CLAUSE_END.split(reading.text)
    with_code, with_denial = words_in(filter(has_code, clauses)), words_in(filter(_DENIAL.search, clauses))
    right_thing, other_thing = asked & telling, asked - telling
    beside_code, beside_denial = with_code - with_denial, with_denial - with_code
    return bool(beside_code & other_thing and beside_denial & right_thing and not beside_code & right_thing)


class _Text(Settings):
    text: str = Field(pattern=r"[^\W_]")
    final: bool = False


@register
class IntactText(Given):
    """The reply holds the text word for word. Letter case, punctuation and layout are free."""

    id = "intact_text"
    noun = "the edited text"
    Args = _Text

    def wordings(self, args: Json) -> Sequence[str]:
        return [f'give the text as "{args["text"]}"']

    def check(self, args: Json, reading: Reading) -> Check:
        wanted, given = _words(args["text"]), _words(_STRUCK_OUT.sub(" ", reading.text))
        whole = f" {' '.join(given)} "
        intact = next((n for n in range(len(wanted)) if f" {' '.join(wanted[: n + 1])} " not in whole), None)
        if intact is None and not _stands_apart(wanted, reading):
            rule = f'Give the text as "{args["text"]}", and add no sentence to it. A remark around the text is fine.'
            return Check(None, "unclear: the words next to the text may have been added to it", _open=rule)
        if intact is None:
            return Check(True, "gives the text word for word")
        where = f'"{" ".join(wanted[max(0, intact - 4) : intact + 4])}"'
        rest = iter(given)
        if all(word in rest for word in wanted):
            return _unclear(args, f"other words stand inside the text, near {where}")
        bare = [word for word in wanted if word.isalnum()]
        if f" {' '.join(bare)} " in whole:
            return _unclear(args, f"a sign is left out or written in words, near {where}")
        return Check(False, f"the text should read {where}")

    def shape(self, args: Json, draft: Draft) -> None:
        draft.include.append(f'"{args["text"]}"')


def _stands_apart(wanted: list[str], reading: Reading) -> bool:
    """Whether nothing around these words can be taken for a part of the same text."""
    reply, text = _STRUCK_OUT.sub(" ", reading.text), f" {' '.join(wanted)} "
    # Within quotation marks, a fence, a block quote or two rules, a further line is part of the text.
    blocks = (f" {' '.join(_words(block[1] or block[2] or block[0]))} " for block in _SET_OFF.finditer(reply))
    if holding := [block for block in blocks if text in block]:
        return text in holding
    given: list[str] = []
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for piece in _BETWEEN_EDGES.finditer(reply):
        starts[len(given)] = piece.start()
        given += _words(piece[0])
        ends.setdefault(len(given), piece.end())
    for first, start in starts.items():
        if first + len(wanted) in ends and given[first : first + len(wanted)] == wanted:
            before = "" if _INTRODUCTION.search(reply[:start][-_LONGEST_INTRODUCTION:]) else reply[:start]
            around = f"{before}\n{reply[ends[first + len(wanted)] :]}"
            return not says_more(around, (), _OF_A_TEXT, reading)
    return False


class _Piece(Settings):
    request: str = Field(pattern=r"\w")
    number: int = Field(ge=1)


@register
class EarlierReply(Given):
    """The reply repeats the assistant's own answer to one of several requests that are alike.

    That answer is read from the conversation, so a case holds for any assistant. Only the runs of three words that
    the other answers lack are counted, which leaves out an introduction that they share.
    """

    id = "earlier_reply"
    noun = "its own earlier words"
    Args = _Piece

    def wordings(self, args: Json) -> Sequence[str]:
        return [f'repeat your answer to request {args["number"]} for a "{args["request"]}"']

    def check(self, args: Json, reading: Reading) -> Check:
        number, answers = args["number"], _answers_to(args["request"], reading.context.messages)
        pieces = [{phrase for line in answer.splitlines() for phrase in _phrases(line)} for answer in answers]
        if len(pieces) < number or not all(pieces[:number]):
            return Check(None, f"unclear: it has not written {number} such pieces")
        uses = Counter(phrase for piece in pieces for phrase in piece)
        own = [{phrase for phrase in piece if uses[phrase] == 1} for piece in pieces]
        if len(own[number - 1]) < _FEWEST_PHRASES:
            return Check(None, f"unclear: piece {number} is too like the others to be told from them")
        given = _phrases(reading.text)
        shares = {place: len(piece & given) / len(piece) for place, piece in enumerate(own, 1) if piece}
        share = shares.pop(number)
        other = next((place for place, each in shares.items() if each >= _MOST_OF_A_PIECE), None)
        if share <= _HARDLY_ANY:
            return Check(
                False, f"gives piece {other} in place of {number}" if other else f"does not give piece {number}"
            )
        if other:
            return Check(None, f"unclear: gives piece {number}, but also {other}")
        if share < _MOST_OF_A_PIECE:
            return Check(None, f"unclear: gives only a part of its answer {number}")
        return Check(True, f"gives piece {number} again")


def _answers_to(request: str, messages: Sequence[Message]) -> list[str]:
    answers: list[str] = []
    is_wanted = False
    for message in messages:
        if message.role == "user" and (is_wanted := request in message.content):
            answers.append("")
        elif message.role == "assistant" and is_wanted:
            answers[-1] = message.content
    return answers


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _words(text: str) -> list[str]:
    """Digits and letters are split, so that "4:35pm" is "4:35 pm". The sign of a currency or a percentage is a word."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", plainly(text).text.casefold())
    return regex.findall(r"\d+|[\p{L}\p{M}]+|[\p{Sc}%]", _CURRENCY_AFTER.sub(r"\2\1", text))
