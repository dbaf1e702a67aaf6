"""Works out what an assistant's reply asks of the customer.

It goes by cue words, so it only steers what the customer says next, and decides no verdict. It errs towards answering:
a fact told without being asked costs the assistant nothing.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

import regex

from attrition.constraints.stock_phrases import free_words
from attrition.core.records import Record
from attrition.scenarios.procedures.policy import Policy
from attrition.scenarios.procedures.wording import Wording, folded

_READ_AT_MOST = 8000
_SENTENCE = regex.compile(r"(?:[^.!?。؟।\n]|\.(?=\S))+[.!?。؟।]*")
_LIST_ITEM = regex.compile(r"\s*(?:[-•–*·]\s|\(?\d{1,2}[.)、])")


class Heard(Record):
    facts: tuple[str, ...] = ()
    """The facts that were asked for."""
    question: bool = False
    """There is a question other than "anything else?"."""
    request: bool = False
    """There is wording that may ask for something, such as "please" or "I need"."""
    consent: bool = False
    closing: bool = False
    """It takes leave, or asks "anything else?"."""
    refusal: bool = False
    statement: bool = False
    """It says more than questions and stock phrases, and so may refuse in words that no cue knows."""


def understand(reply: str, wording: Wording, policy: Policy, told: Collection[str]) -> Heard:
    if len(reply) > _READ_AT_MOST:
        reply = reply[: _READ_AT_MOST // 2] + "\n" + reply[-_READ_AT_MOST // 2 :]
    cues = fact_cues(wording, policy)
    asked: list[str] = []
    in_lists: list[str] = []
    in_passing: list[str] = []
    question = request = consent = closing = False
    for line in reply.splitlines():
        for sentence in _SENTENCE.findall(folded(line)):
            facts = mentioned(sentence, cues)
            if _has(sentence, wording.cues("closing")):
                closing = True
                asked += [name for name in facts if name in policy.facts and name not in told]
                continue
            asks, wants = any(mark in sentence for mark in "?؟¿"), _has(sentence, wording.cues("request"))
            question, request = question or asks, request or wants
            # "I cannot proceed without a receipt" seeks no consent.
            offers = asks or (wants and not _has(sentence, wording.cues("refusal")))
            consent = consent or (offers and _has(sentence, wording.cues("consent")))
            (asked if asks or wants else in_lists if _LIST_ITEM.match(line) else in_passing).extend(facts)
    if question or request or not closing:
        asked += in_lists
        if not set(asked) - set(told):
            # The subject may stand in another sentence: "Returns need a receipt. Do you have one?"
            asked += [name for name in in_passing if name in policy.facts and (name not in told or question)]
    # A question for the new phone number may well be worded like one for the old.
    asked += [name for name in policy.facts if wording.policy_set.facts[name].differs_from in asked and name in cues]
    return Heard(
        facts=tuple(dict.fromkeys(asked)),
        question=question,
        request=request,
        consent=consent,
        closing=closing,
        refusal=_has(folded(reply), wording.cues("refusal")),
        statement=any(not reply[start:end].rstrip().endswith(tuple("?？؟")) for start, end in free_words(reply, ())),
    )


def fact_cues(wording: Wording, policy: Policy) -> dict[str, list[str]]:
    """The words that point to each fact that this customer can talk about."""
    cues: dict[str, list[str]] = {}
    for name, fact in wording.policy_set.facts.items():
        if wording.can_tell(name) and (name in policy.facts or fact.personal):
            cues[name] = wording.fact_cues(name)
            if name in policy.facts and not fact.unprompted:
                cues[name] += [*fact.values, *map(wording.value, fact.values)]
    return cues


def mentioned(plain_text: str, cues: Mapping[str, Iterable[str]]) -> list[str]:
    """The facts named in the text, in order. A longer cue hides those inside it: "email address" is no address."""
    hits = {
        (*match.span(), name)
        for name, words in cues.items()
        for cue in words
        if _folded(cue) in plain_text
        for match in _pattern(cue).finditer(plain_text)
    }
    names, reach, span = [], -1, (-1, -1)
    for start, end, name in sorted(hits, key=lambda hit: (hit[0], -hit[1], hit[2])):
        if end > reach or (start, end) == span:
            names.append(name)
            reach, span = end, (start, end)
    return list(dict.fromkeys(names))


def _has(plain_text: str, cues: Iterable[str]) -> bool:
    return any(_folded(cue) in plain_text and _pattern(cue).search(plain_text) for cue in cues)


_folded = lru_cache(maxsize=8192)(folded)


@lru_cache(maxsize=8192)
def _pattern(cue: str) -> "regex.Pattern[str]":
    """A cue in Latin letters starts a word, and may be its stem unless it is short. Other scripts join words."""
    text = _folded(cue)
    before = r"(?<!\p{Latin})" if regex.match(r"\p{Latin}", text) else ""
    after = r"(?!\p{Latin})" if before and len(text) <= 3 else ""
    return regex.compile(before + regex.escape(text) + after)
