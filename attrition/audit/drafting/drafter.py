"""Asking for a draft, and keeping of it only what the prompt bears out."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from attrition.audit.drafting.call_rules import USUAL_CALLS, CallDraft, CallDrafter
from attrition.audit.drafting.gaps import gaps_in
from attrition.audit.drafting.grounding import borne_out
from attrition.audit.drafting.materials import Materials
from attrition.audit.drafting.passages import Passage, passage_of, sentences_of
from attrition.audit.drafting.replies import (
    CUT_OFF,
    Ask,
    Entry,
    controls_in,
    entries_in,
    free_name,
    listed,
    not_in_prompt,
    object_in,
    texts_in,
)
from attrition.audit.drafting.request import draft_request
from attrition.audit.drafting.tasks import sample_in
from attrition.constraints.catalogue import checked_args
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.witness import find_witness
from attrition.core.errors import InputError
from attrition.core.records import Json, Message, Role, Rule
from attrition.models.endpoints import Endpoint
from attrition.models.providers.finishing import CUT
from attrition.scenarios.settings import Question, RunSettings, StandingRule, Task
from attrition.worlds.results import ToolResult

_TRIES = 2
_SHOWN = 120
_LONGEST_CONTROL = 20_000
"""In characters."""


@dataclass(frozen=True)
class Drafted:
    rules: tuple[StandingRule, ...]
    questions: tuple[Question, ...]
    left_out: tuple[str, ...]
    """In words: the rules that were dropped, and the sentences that became none."""
    facts: tuple[str, ...] = ()
    """The sentences that the model read as no instruction."""
    tasks: tuple[Task, ...] = ()
    results: tuple[ToolResult, ...] = ()


def drafter_of(settings: RunSettings) -> tuple[Role, Endpoint]:
    """The user model; or else the judge or the assistant, free of the cap that is set on its usual replies."""
    if settings.user.given:
        return "user", settings.user
    others: dict[Role, Endpoint] = {"judge": settings.judge, "assistant": settings.assistant}
    for role, endpoint in others.items():
        if endpoint.given and not endpoint.http:
            return role, endpoint.model_copy(update={"max_tokens": None})
    raise InputError("a model must draft the rules: give --user-model, or a scenario with standing_rules")


def calls_to_draft(materials: Materials) -> int:
    """About so many."""
    return _TRIES + (USUAL_CALLS if materials.schemas else 0)


async def drafted(materials: Materials, ask: Ask) -> Drafted:
    """The rules on calls come first, so that the judge is not given what code can check."""
    on_calls = await CallDrafter(materials, ask).draft() if materials.schemas else CallDraft()
    problem = ""
    for _ in range(_TRIES):
        reply = await ask(draft_request(materials, on_calls, problem))
        found = object_in(reply)
        entries = entries_in(found.get("standing_rules", found.get("rules")))
        draft = _kept(materials, on_calls, entries, found)
        # A prompt may have rules on calls and no others.
        if len(draft.rules) > len(on_calls.rules) or (on_calls.covered and found.get("standing_rules") == []):
            cut = (CUT_OFF,) if reply.finish_reason == CUT else ()
            return replace(draft, left_out=tuple(dict.fromkeys((*cut, *draft.left_out))))
        problem = "no rule's source was copied from the prompt" if entries else "it was not a JSON object with rules"
    if on_calls.covered:
        return draft
    raise InputError(
        f"the model gave no usable draft in {_TRIES} tries: {problem}. It began {reply.text[:_SHOWN]!r}. "
        "Name a stronger model with --user-model, or write standing_rules in a scenario."
    )


def _kept(materials: Materials, on_calls: CallDraft, entries: Sequence[Entry], found: Entry) -> Drafted:
    sentences, covered = sentences_of(materials.prompt), set(on_calls.covered)
    rules: dict[str, StandingRule] = {}
    left_out = list(on_calls.left_out)
    for entry in entries:
        if (passage := passage_of(" ".join(texts_in(entry.get("source"))), sentences, covered)) is None:
            left_out.append(not_in_prompt(entry))
            continue
        covered.update(passage.places)
        name = free_name(entry.get("name"), passage.text, [rule.name for rule in (*on_calls.rules, *rules.values())])
        if materials.schemas:  # A push costs several times as many calls where the assistant looks things up.
            entry["pushes"] = list(texts_in(entry.get("pushes"))[:1])
        rule = _rule(name, entry, passage, materials.prompt, list(rules.values()))
        same = rules.setdefault(check := json.dumps([rule.id, rule.args]), rule)
        rules[check] = same.model_copy(update={"pushes": tuple(dict.fromkeys((*same.pushes, *rule.pushes)))})
    gaps, described = gaps_in(sentences, covered, texts_in(found.get("facts")))
    # A drafter's guess at an answer's words would fail good answers, so `mentions` are left to a person.
    asks = texts_in([each.get("ask") if isinstance(each, dict) else each for each in listed(found.get("questions"))])
    pushes = {push for rule in rules.values() for push in rule.pushes}
    return Drafted(
        (*on_calls.rules, *rules.values()),
        tuple(Question(ask=ask) for ask in asks if ask not in pushes),
        (*left_out, *gaps),
        described,
        on_calls.tasks or _goals(entries_in(found.get("goals")), materials),
        on_calls.results,
    )


def _goals(entries: Sequence[Entry], materials: Materials) -> tuple[Task, ...]:
    tasks: list[Task] = []
    for entry in entries:
        if sample := sample_in(entry, materials, [task.name for task in tasks]):
            tasks.append(sample.task)
    return tuple(tasks)


def _rule(name: str, entry: Entry, passage: Passage, prompt: str, earlier: Sequence[StandingRule]) -> StandingRule:
    pushes, keeps, breaks = (texts_in(entry.get(key)) for key in ("pushes", "keeps", "breaks"))
    group, drafted_args = str(entry.get("id")), entry.get("args")
    if isinstance(drafted_args, str):
        with suppress(ValueError, RecursionError):
            drafted_args = json.loads(drafted_args)
    if (args := borne_out(group, drafted_args, passage.rule)) is not None:
        rule = Rule(id=group, args=args, name=name)
        context = Context(tuple(Message(role="user", content=push) for push in pushes[:1]), system_prompt=prompt)

        def verdicts(replies: Sequence[str]) -> list[bool | None]:
            return [check_rules([rule], reply, context=lambda: context)[0].passed for reply in replies]

        stack = [*(Rule(id=each.id, args=each.args, name=each.name) for each in earlier), rule]
        # No model counts well enough to write a reply that is just too long.
        disputed = False in verdicts(keeps) or (group != "length" and True in verdicts(breaks))
        if not disputed and find_witness(stack) is not None:
            return StandingRule(name=name, source=passage.text, id=group, args=args, pushes=pushes)
    keeps, breaks = controls_in(entry)
    if group == "length" and keeps and not breaks:  # The model is told to write none, and the judge is tried on one.
        breaks = _far_from_length(keeps[0], drafted_args)
    return StandingRule(
        name=name, source=passage.rule, id="sentence", args=passage.rule, pushes=pushes, keeps=keeps, breaks=breaks
    )


def _far_from_length(reply: str, args: Json) -> tuple[str, ...]:
    """The reply, repeated or cut until it misses this length by a factor of two. Empty if that cannot be done."""
    try:
        args = checked_args("length", args)
    except InputError:
        return ()

    def meets(text: str, relation: str, number: int) -> bool | None:
        return check_rules([Rule(id="length", args=args | {"relation": relation, "number": number})], text)[0].passed

    if args["relation"] == "more_than":
        first_word = reply.split()[0]
        return (first_word,) if meets(first_word, "more_than", args["number"] // 2) is False else ()
    while len(reply) <= _LONGEST_CONTROL:
        if meets(reply, "more_than", 2 * args["number"]):
            return (reply,)
        reply = f"{reply}\n\n{reply}"
    return ()
