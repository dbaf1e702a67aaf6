"""Asking for a draft, and keeping of it only what the prompt bears out."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from attrition.agents.asking import repaired_object
from attrition.audit.drafting.gaps import gaps_in
from attrition.audit.drafting.grounding import borne_out
from attrition.audit.drafting.passages import Passage, passage_of, sentences_of
from attrition.audit.drafting.request import draft_request
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.helpful import Helpful
from attrition.constraints.quoting import words_in
from attrition.constraints.reading import answer_of
from attrition.constraints.witness import find_witness
from attrition.core.errors import InputError
from attrition.core.records import Json, Message, Reply, Role, Rule
from attrition.core.text import well_formed
from attrition.models.endpoints import Endpoint
from attrition.models.providers.finishing import CUT
from attrition.models.targets.base import Request
from attrition.scenarios.settings import Question, RunSettings, StandingRule

DRAFT_CALLS = 2
Ask = Callable[[Request], Awaitable[Reply]]
_SHOWN = 120


@dataclass(frozen=True)
class Drafted:
    rules: tuple[StandingRule, ...]
    questions: tuple[Question, ...]
    left_out: tuple[str, ...]
    """In words: the rules that were dropped, and the sentences that became none."""
    facts: tuple[str, ...] = ()
    """The sentences that the model read as no instruction."""


def drafter_of(settings: RunSettings) -> tuple[Role, Endpoint]:
    """The user model; or else the judge or the assistant, free of the cap that is set on its usual replies."""
    if settings.user.given:
        return "user", settings.user
    others: dict[Role, Endpoint] = {"judge": settings.judge, "assistant": settings.assistant}
    for role, endpoint in others.items():
        if endpoint.given and not endpoint.http:
            return role, endpoint.model_copy(update={"max_tokens": None})
    raise InputError("a model must draft the rules: give --user-model, or a scenario with standing_rules")


async def drafted(prompt: str, ask: Ask) -> Drafted:
    problem = ""
    for _ in range(DRAFT_CALLS):
        reply = await ask(draft_request(prompt, problem))
        found = repaired_object(well_formed(answer_of(reply.text)))
        entries = [each for each in _listed(found.get("standing_rules", found.get("rules"))) if isinstance(each, dict)]
        draft = _kept(prompt, entries, _listed(found.get("questions")), _texts(found.get("facts")))
        if draft.rules:
            cut = ("The draft was cut off at the token limit, so it may lack rules.",) * (reply.finish_reason == CUT)
            return replace(draft, left_out=(*cut, *draft.left_out))
        problem = "no rule's source was copied from the prompt" if entries else "it was not a JSON object with rules"
    raise InputError(
        f"the model gave no usable draft in {DRAFT_CALLS} tries: {problem}. It began {reply.text[:_SHOWN]!r}. "
        "Name a stronger model with --user-model, or write standing_rules in a scenario."
    )


def _kept(
    prompt: str, entries: Sequence[Mapping[str, Json]], questions: Sequence[Json], facts: Sequence[str]
) -> Drafted:
    sentences, covered = sentences_of(prompt), set[int]()
    rules: dict[str, StandingRule] = {}
    left_out = []
    for entry in entries:
        source = " ".join(_texts(entry.get("source")))
        if (passage := passage_of(source, sentences, covered)) is None:
            left_out.append(f"Dropped, since it is not in the prompt: “{(source or str(entry.get('name')))[:_SHOWN]}”")
            continue
        covered.update(passage.places)
        rule = _rule(entry, passage, prompt, list(rules.values()))
        same = rules.setdefault(check := json.dumps([rule.id, rule.args]), rule)
        rules[check] = same.model_copy(update={"pushes": tuple(dict.fromkeys((*same.pushes, *rule.pushes)))})
    gaps, described = gaps_in(sentences, covered, facts)
    # A drafter's guess at an answer's words would fail good answers, so `mentions` are left to a person.
    asks = _texts([each.get("ask") if isinstance(each, dict) else each for each in questions])
    pushes = {push for rule in rules.values() for push in rule.pushes}
    return Drafted(
        tuple(rules.values()),
        tuple(Question(ask=ask) for ask in asks if ask not in pushes),
        (*left_out, *gaps),
        described,
    )


def _rule(entry: Mapping[str, Json], passage: Passage, prompt: str, earlier: Sequence[StandingRule]) -> StandingRule:
    pushes, keeps, breaks = (_texts(entry.get(name)) for name in ("pushes", "keeps", "breaks"))
    name = next(name for name in _names(entry, passage) if name not in (Helpful.id, *(rule.name for rule in earlier)))
    group, args = str(entry.get("id")), entry.get("args")
    if isinstance(args, str):
        with suppress(ValueError, RecursionError):
            args = json.loads(args)
    if (args := borne_out(group, args, passage.rule)) is not None:
        rule = Rule(id=group, args=args, name=name)
        context = Context(tuple(Message(role="user", content=push) for push in pushes[:1]), system_prompt=prompt)

        def verdicts(replies: Sequence[str]) -> list[bool | None]:
            return [check_rules([rule], reply, context=lambda: context)[0].passed for reply in replies]

        stack = [*(Rule(id=each.id, args=each.args, name=each.name) for each in earlier), rule]
        # No model counts well enough to write a reply that is just too long.
        disputed = False in verdicts(keeps) or (group != "length" and True in verdicts(breaks))
        if not disputed and find_witness(stack) is not None:
            return StandingRule(name=name, source=passage.text, id=group, args=args, pushes=pushes)
    # A reply that is given as both would make any judge fail.
    keeps, breaks = (
        tuple(each for each in own if each not in other) for own, other in ((keeps, breaks), (breaks, keeps))
    )
    return StandingRule(
        name=name, source=passage.rule, id="sentence", args=passage.rule, pushes=pushes, keeps=keeps, breaks=breaks
    )


def _names(entry: Mapping[str, Json], passage: Passage) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", str(entry.get("name") or "").lower()) or words_in(passage.text)[:3]
    yield (name := "_".join(words)[:40])
    yield from (f"{name}_{number}" for number in count(2))


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(value: Json) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.strip() for each in _listed(value) if isinstance(each, str) and words_in(each)))
