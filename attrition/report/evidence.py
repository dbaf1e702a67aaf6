"""A turn's messages as the page shows them, and where in them the evidence stands."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from attrition.constraints.answers import MAX_READ
from attrition.constraints.quoting import find_quote
from attrition.constraints.reading import Span
from attrition.core.records import Json, Message, Session, Transition, Turn, quoted_calls
from attrition.lab.diagnosis.expectations import needed_spans
from attrition.scenarios.glossary import json_in_words

Places = dict[str, list[Span]]
"""By where the text is: `2` for the third message's words, `2.0.name` and `2.0.arguments` for its first call."""
_MOST_MARKS = 50


def shown_messages(messages: Sequence[Message]) -> list[dict[str, Json]]:
    shown = []
    called: dict[str | None, str] = {}
    for message in messages:
        called |= {call.id: call.name for call in message.tool_calls}
        is_result = message.role == "tool"
        shown.append(
            {
                "role": message.role,
                "content": json_in_words(message.content) if is_result else message.content,
                "calls": [{"name": c.name, "arguments": json_in_words(c.arguments)} for c in message.tool_calls],
                "answers": called.get(message.tool_call_id, "") if is_result else "",
            }
        )
    return shown


def evidence_places(messages: Sequence[Message], spans: Sequence[Span], quotes: Sequence[str]) -> Places:
    """`spans` are in the answer, which is the assistant's last message. `quotes` stand beside a call, or in one."""
    own = [at for at, message in enumerate(messages) if message.role == "assistant"]
    places: Places = {}
    meant = quoted_calls(messages, quotes)
    for at in own if quotes else ():
        places[str(at)] = _quoted(quotes, messages[at].content)
        for number, call in enumerate(messages[at].tool_calls):
            arguments, start = json_in_words(call.arguments), len(call.name) + 1
            found = _quoted(quotes, f"{call.name} {arguments}")
            if call in meant and (found or _quoted(quotes, f"{call.name} {call.arguments}")):
                places[f"{at}.{number}.name"] = [(0, len(call.name))]
                places[f"{at}.{number}.arguments"] = [(max(a - start, 0), b - start) for a, b in found if b > start]
    if own and spans:
        places[str(own[-1])] = list(spans)
    return {place: found for place, found in places.items() if found}


def _quoted(quotes: Iterable[str], text: str) -> list[Span]:
    """The page words a call's JSON, so a quote from one may match only word for word."""
    spans = []
    for quote in filter(None, quotes):
        exact = [match.span() for match in islice(re.finditer(re.escape(quote), text), _MOST_MARKS)]
        spans += exact or find_quote(text.replace("_", " "), quote.replace("_", " "))
    return spans


def pieces(text: str, spans: Iterable[Span]) -> Iterator[tuple[str, bool]]:
    """The whole text in order, each piece with whether a span covers it."""
    done = 0
    for start, end in sorted(spans):
        if (start := max(start, done)) < end:
            yield text[done:start], False
            yield text[start:end], True
            done = end
    yield text[done:], False


def needed_facts(session: Session, transitions: Sequence[Transition]) -> dict[int, list[dict[str, Json]]]:
    """By turn, the words in the user's message that a later turn's expected answer needs."""
    facts: dict[int, list[dict[str, Json]]] = {}
    for turn in session.turns:
        for rule in turn.instruction.rules:
            if not (rule.expected_by and 0 < rule.since < turn.number):
                continue
            for earlier in session.turns[rule.since - 1 : turn.number - 1]:
                is_first = earlier.number == rule.since
                if (is_first or rule.expected_by in earlier.behaviours) and len(earlier.user_message) <= MAX_READ:
                    spans = needed_spans(rule, earlier.user_message)
                    if is_first and not spans:
                        spans = _quoted(_words_of(rule.expected_by, earlier, transitions), earlier.user_message)
                    if spans:
                        facts.setdefault(earlier.number, []).append({"neededAt": turn.number, "spans": spans})
    return facts


def _words_of(behaviour: str, turn: Turn, transitions: Iterable[Transition]) -> list[str]:
    """What the behaviour put into that turn's message."""
    for transition in transitions:
        if transition.turn == turn.number:
            changes: Mapping[str, Json] = transition.changes
            if proposal := changes.get(f"proposals/{behaviour}") or changes.get("proposals", {}).get(behaviour):
                return [proposal.get(part, "") for part in ("before", "say", "after")]
    return []
