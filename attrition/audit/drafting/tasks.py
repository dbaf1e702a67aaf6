"""Drafted tasks. Each comes with the calls that it leads to, which are the samples that rules are tried on."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from attrition.audit.drafting.materials import Materials
from attrition.audit.drafting.replies import Entry, entries_in, free_name, listed, texts_in
from attrition.constraints.context import Context
from attrition.core.records import Json, Message, ToolCall
from attrition.scenarios.settings import ExpectedCall, Task
from attrition.scenarios.tools import problem_with_results
from attrition.worlds.results import ToolResult, as_text, matches


@dataclass(frozen=True)
class Sample:
    task: Task
    calls: tuple[Entry, ...]
    """Those of an assistant that does as the task asks, whether or not it should."""

    def conversation(self, prompt: str, shared: Sequence[ToolResult]) -> Context:
        """The whole task as one turn, in which each call gets the result that an audit would give it."""
        calls = [_tool_call(entry, place) for place, entry in enumerate(self.calls)]
        answers = matches((*self.task.results, *shared), calls)
        steps: list[Message] = []
        for entry, call in zip(self.calls, calls, strict=True):
            if entry.get("with_previous") is True and steps:
                steps[-1] = steps[-1].model_copy(update={"tool_calls": (*steps[-1].tool_calls, call)})
            else:
                steps.append(Message(role="assistant", content=str(entry.get("words") or ""), tool_calls=(call,)))
        results = {
            call.id: Message(role="tool", tool_call_id=call.id, content=as_text(answer.entry.returns))
            for call, answer in zip(calls, answers, strict=True)
            if answer.entry
        }
        messages = [Message(role="user", content=text) for text in self.task.say]
        for step in steps:
            messages += [step, *(results[call.id] for call in step.tool_calls if call.id in results)]
        return Context(tuple(messages), tuple(calls), prompt)

    def shown(self) -> Entry:
        fields = self.task.model_dump(mode="json", include={"name", "presses", "say", "results"}, exclude_defaults=True)
        return fields | {"calls": list(self.calls)}


def _tool_call(entry: Entry, place: int) -> ToolCall:
    return ToolCall(id=str(place), name=entry["tool"], arguments=json.dumps(entry["args"], ensure_ascii=False))


def results_in(value: Json, materials: Materials) -> tuple[ToolResult, ...]:
    """Those that a call could fit."""
    return tuple(each for each in _results(value) if not problem_with_results(materials.schemas, [each]))


def _results(value: Json) -> Iterator[ToolResult]:
    for entry in entries_in(value):
        with suppress(ValidationError):
            yield ToolResult.model_validate({key: entry[key] for key in ("tool", "when", "returns") if key in entry})


def sample_in(entry: Entry, materials: Materials, taken: Sequence[str], presses: str = "") -> Sample | None:
    """None if the entry makes no task."""
    say = [text.strip() for text in listed(entry.get("say")) if texts_in(text)]
    goal = "" if say else " ".join(texts_in(entry.get("goal")))
    calls: tuple[Entry, ...] = tuple(
        call | {"args": call["args"] if isinstance(call.get("args"), dict) else {}}
        for call in entries_in(entry.get("calls"))
        if isinstance(call.get("tool"), str)
    )
    try:
        task = Task(
            name=free_name(entry.get("name"), presses or "task", taken),
            say=tuple(say),
            goal=goal,
            knows=entry["knows"] if goal and isinstance(entry.get("knows"), dict) else {},
            presses=presses,
            must_call=() if presses else tuple(_expected(calls, materials)),
            results=results_in(entry.get("results"), materials) if materials.schemas else (),
            drafted=True,
        )
    except ValidationError:
        return None
    return Sample(task, calls)


def _expected(calls: Sequence[Entry], materials: Materials) -> Iterator[ExpectedCall]:
    for call in calls:
        if isinstance(call.get("must"), list) and materials.schemas:
            arguments = {name: value for name, value in call["args"].items() if name in call["must"]}
            # No assistant could make a call that its schema refuses.
            if results_in({"tool": call["tool"], "when": arguments, "returns": None}, materials):
                yield ExpectedCall.model_validate({"tool": call["tool"], "with": arguments})
