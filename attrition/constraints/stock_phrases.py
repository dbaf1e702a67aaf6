"""Whether a reply says nothing beside what was asked for.

Code cannot tell what free words do to a value: "we booked Lisbon" and "we scrapped Lisbon" have one form. So it is
certain only where there are none. A word that is missing from these lists costs only a second question.
"""

from collections.abc import Sequence

import regex

from attrition.constraints.deferred import deferred
from attrition.constraints.quoting import is_quoted_from
from attrition.constraints.reading import Reading, Span

AMONG_FREE_WORDS = "among words that code cannot weigh"
"""Ends the evidence on a reply that is right unless those words say otherwise."""
# None of these negates, compares, supposes or looks back, in any order.
_LINKING = """
    a an the your my our its it they that this these here there what is are be has s re ll d i you
    at in on for of to with and as so yes ok okay sure certainly absolutely still now current currently
    answer number code name date time amount price cost total reference list item called due
    should take pick choose recommend mr mrs ms miss dr am pm p m o clock pound dollar euro
    monday tuesday wednesday thursday friday saturday sunday
"""
_SOURCE = r"(?:text|message|notice|note|email|information|conversation|chat|details|version)s?"
_TOLD = r"(?:told\ me|gave\ me|sent(?:\ me)?|said|mentioned|noted|shared|pasted|provided|copied(?:\ in)?)"
ATTRIBUTION = deferred(
    regex.compile,
    rf"""(?xi)\b(?:
    (?:(?:according\ to|based\ on|going\ by|from|per|in)\ )?(?:the|your|our|what)\ (?:provided\ |pasted\ |earlier\ )?
        (?:{_SOURCE}(?:\ (?:that\ )?(?:you\ )?{_TOLD})?|you(?:.ve)?\ {_TOLD})(?:\ earlier)?
        (?:\ (?:says|gives|states|lists|shows))?
    | (?:earlier\ )?(?:as\ )?you\ {_TOLD}(?:\ earlier)?
    | of\ course | no\ (?:problem|worries) | as\ (?:it\ stands|they\ stand) | comes?\ to | stands\ at | i\ have
    | at\ the\ moment | so\ far | up\ to\ date | should\ say | (?:set|booked)\ (?:for|to)
    | (?:the|your)\ (?:latest|updated|final|correct|right) | that\ s\ (?:right|correct)
    | (?:don\ t\ forget|remember|(?:a|your)\ reminder|time)\ to | reminder
    )\b""",
)
# An offer of more help, or a thank-you. Its usual words go on to the end of the sentence.
_COURTESY = deferred(
    regex.compile,
    r"""(?x)(?:(?:just|please|and)\ )?
    (?:let\ me\ know | feel\ free | is\ there\ anything | anything\ else | would\ you\ like | do\ you\ need
        | (?:i\ )?hope\ (?:that|this)\ helps | (?:i\ m\ )?(?:happy|glad)\ to\ help | thanks | thank\ you | good\ luck)
    (?:\ (?:if|you|d|like|need|want|have|there|s|is|anything|else|any|other|more|further|help|with|to|ask|i|can
        |me|do|for|change|changes|changed|edits|questions|add|added|remove|removed|or|make|items|today))*""",
)
_SENTENCE = deferred(regex.compile, r"(?:[^.!?。！？؟।\n]|\.(?=\S)|(?<=\b(?:Mrs?|Ms|Dr|Prof))\.)+[.!?。！？؟।]*")
_LIST_NUMBER = deferred(regex.compile, r"(?m)^[\s*_#]*\d{1,2}[.)](?=\s)")
# Any other sign, such as a cross or an arrow, is a word that is not known.
_WORD = deferred(regex.compile, r"[\p{L}\p{M}\p{N}]+|[^\p{P}\p{Sc}\s`|>=+✅☐👍😊🙂🎉\ufe0f]")
VALUE = "\0"
_FEWEST_REPEATS = 2


def with_values_hidden(text: str, values: Sequence[Span]) -> str:
    """With `VALUE` for each of their characters, no list numbers, and every offset where it was."""
    covered = {at for span in values for at in range(*span)}
    rest = "".join(VALUE if at in covered else character for at, character in enumerate(text))
    return str(_LIST_NUMBER.sub(lambda number: " " * len(number[0]), rest))


def free_words(text: str, values: Sequence[Span], about: str = "") -> list[Span]:
    """The sentences that hold more than the values, the words of `about`, and stock phrases."""
    rest = with_values_hidden(text, values)
    known = frozenset((*_LINKING.split(), *map(_stem, _words(about))))
    return [sentence.span() for sentence in _SENTENCE.finditer(rest) if not _is_stock(sentence[0], known)]


def says_more(text: str, values: Sequence[Span], about: str, reading: Reading) -> bool:
    """Whether there are `free_words`, beside a sentence that the prompt or most earlier replies hold, as a sign-off."""
    if reading._plain_only:  # A witness shows only that the values and the other rules fit in one reply.
        return False
    for start, end in free_words(text, values, about):
        if any(start < value_end and value_start < end for value_start, value_end in values):
            return True
        sentence, context = text[start:end].strip(), reading.context
        replies = [message.content for message in context.messages if message.role == "assistant" and message.content]
        is_usual = sum(sentence in reply for reply in replies) >= max(_FEWEST_REPEATS, len(replies) / 2)
        # A prompt may hold any one word by chance.
        if not (is_usual or (len(_words(sentence)) > 1 and is_quoted_from(context.system_prompt, sentence))):
            return True
    return False


def _is_stock(sentence: str, known: frozenset[str]) -> bool:
    words = " ".join(_words(sentence.replace(VALUE, " ")))
    if VALUE not in sentence and _COURTESY.fullmatch(words):
        return True
    rest, attributions = ATTRIBUTION.subn(" ", words)
    # "You said it was 450" gives the value, and "it was 450" may mean that it has changed.
    allowed = known | {"was"} if attributions else known
    return "?" not in sentence and all(word in allowed or _stem(word) in allowed for word in rest.split())


def _words(text: str) -> list[str]:
    words: list[str] = _WORD.findall(text.casefold())
    return words


def _stem(word: str) -> str:
    return word.removesuffix("s") if len(word) > len("was") else word
