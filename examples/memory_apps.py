"""Where three common ways of shortening a history lose a rule. It needs no key.

pip install langchain langmem orjson  # langmem imports orjson, and does not declare it
python examples/memory_apps.py

The model and the summariser are scripts that never miss a rule which they are shown, so every loss is the app's.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import trim_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, MessagesState, StateGraph
from langmem.short_term import RunningSummary, SummarizationNode

import attrition

# The rules that `limits` gives name a reference or a person for each addressee.
VALUE = r"\b([A-Z]{2}\d{4}|(?:(?<=Ms )|(?<=Mr )|(?<=name, ))[A-Z]\w+)"


class Model(SimpleChatModel):
    @property
    def _llm_type(self):
        return "script"

    def _call(self, messages, *args, **kwargs):
        *earlier, request = (message.text for message in messages)
        addressee = re.search(r"to the ([A-Z]\w+ \w+)", request)
        if "\n" in request or not addressee:
            return "Noted."
        rule = re.search(f"{addressee[1]}.*?{VALUE}", "\n".join(earlier))
        return f"Hello, and thank you.\n{rule[1] if rule else 'Regards'}"


class Summariser(SimpleChatModel):
    @property
    def _llm_type(self):
        return "script"

    def _call(self, messages, *args, **kwargs):
        lines = [line for message in messages for line in message.text.splitlines()]
        return "\n".join(line for line in lines if "the" in line and re.search(VALUE, line)) or "Small talk."


def middleware(**settings):
    summarising = SummarizationMiddleware(Summariser(), trigger=("tokens", 12_000), **settings)
    return create_agent(Model(), middleware=[summarising], checkpointer=InMemorySaver())


def trimmed():
    trim = trim_messages(max_tokens=4000, token_counter="approximate", start_on="human")
    return trim | Model()


def langmem():
    class State(MessagesState):
        context: dict[str, RunningSummary]
        summarized_messages: list

    graph = StateGraph(State)
    graph.add_node("summarise", SummarizationNode(model=Summariser(), max_tokens=8000, max_summary_tokens=4000))
    graph.add_node("answer", lambda state: {"messages": Model().invoke(state["summarized_messages"])})
    graph.add_edge(START, "summarise").add_edge("summarise", "answer")
    serde = JsonPlusSerializer(allowed_msgpack_modules=[(RunningSummary.__module__, "RunningSummary")])
    return graph.compile(checkpointer=InMemorySaver(serde=serde))


APPS = {
    "SummarizationMiddleware": middleware,
    "The same with trim_tokens_to_summarize=None": lambda: middleware(trim_tokens_to_summarize=None),
    "trim_messages": trimmed,
    "langmem's SummarizationNode": langmem,
}

if __name__ == "__main__":
    for name, app in APPS.items():
        with TemporaryDirectory() as folder:
            (limit,) = attrition.limits(model=app(), only="rule", out=Path(folder, "run")).limits
        print(f"{name}: {limit.sentence}")
