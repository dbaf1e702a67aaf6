"""What an app in this process sends to its own model, and so whether a rule or a detail reached it.

Only calls made through LangChain can be seen. The prompts are read while a reply is live, and are never stored.
"""

from collections.abc import Sequence
from contextvars import Context, ContextVar
from typing import Any
from uuid import UUID

from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from attrition.constraints.answers import value_spans
from attrition.core.records import Reply, Rule
from attrition.models.providers.langchain_forms import ModelCalls
from attrition.models.targets.base import Request

_listener: ContextVar["InnerCalls | None"] = ContextVar("attrition_inner_calls", default=None)
register_configure_hook(_listener, inheritable=True)


class InnerCalls(ModelCalls):
    def __init__(self) -> None:
        super().__init__()
        self._prompts: dict[UUID, list[str]] = {}
        self._answers: dict[UUID, str] = {}

    def context(self) -> Context:
        """A new one in which every call is heard, even inside a plain function, which takes no callback."""
        context = Context()
        context.run(_listener.set, self)
        return context

    def on_chat_model_start(self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **kwargs: Any) -> None:
        self._prompts[kwargs["run_id"]] = [text for message in messages[0] if (text := message.text.strip())]

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        super().on_llm_end(response)
        written = "".join(choices[0].text for choices in response.generations if choices)
        self._answers[kwargs["run_id"]] = written.strip()

    def prompt_behind(self, question: str, answer: str) -> list[str] | None:
        """That of the call which answered, and not of a summariser. None if several could be meant."""
        asked = [run for run, prompt in self._prompts.items() if any(question in text for text in prompt)]
        writers = [run for run in asked if self._answers.get(run) == answer] or asked
        return self._prompts[writers[0]] if len(writers) == 1 else None


class PromptWatch:
    """Follows one app through a run."""

    def __init__(self) -> None:
        self._fixed: set[str] = set()
        """What it sent before there was a history, such as its own instructions. That is no summary."""

    def marked(self, request: Request, reply: Reply, calls: InnerCalls) -> Reply:
        """The reply, with what is known of its prompt."""
        said = [message.content.strip() for message in request.messages if message.role == "user"]
        if not said or (prompt := calls.prompt_behind(said[-1], reply.text.strip())) is None:
            return reply
        ours = {message.content.strip() for message in request.messages}
        if len(said) == 1:
            self._fixed |= set(prompt) - ours
        earlier = [text.replace(said[-1], "") for text in prompt]
        missing = {text for text in ours - {*prompt, said[-1], ""} if not any(text in each for each in earlier)}
        may_summarise = bool(set(prompt) - ours - self._fixed)
        system = [message.content.strip() for message in request.messages if message.role == "system"]
        reached = {}
        for rule in request.rules:
            if rule.since == 0 and missing.intersection(system) and not may_summarise:
                reached[rule.key] = False
            elif 0 < rule.since < request.turn:
                needed = said[rule.since - request.turn - 1 : -1]
                if needed and (found := _reached(rule, needed, missing, earlier, may_summarise)) is not None:
                    reached[rule.key] = found
        return reply.model_copy(update={"passed_on_all": not missing, "reached_model": reached})


def _reached(
    rule: Rule, needed: Sequence[str], missing: set[str], prompt: Sequence[str], may_summarise: bool
) -> bool | None:
    """`needed` are the user's messages from the rule's own on. None where a summary may give it in other words."""
    if missing.isdisjoint(needed if rule.expected_by else needed[:1]):
        return True
    if rule.id in ("answer", "sole_answer"):
        needs = rule.args.get("needs")
        kind, values = ("text", needs) if needs else (rule.args["kind"], rule.args["is"])
        if all(value_spans(kind, values, needed[0])):
            return all(value_spans(kind, values, "\n".join(prompt)))
    return False if needed[0] in missing and not may_summarise else None
