"""attrition run --model python:examples.targets.langgraph_app:app

With a checkpointer the app keeps the history, so it is sent only what is new, under a thread id.
"""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph


def answer(state: MessagesState) -> dict[str, list[tuple[str, str]]]:
    asked = sum(message.type == "human" for message in state["messages"])
    return {"messages": [("assistant", f"That is message {asked} from you.")]}


app = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile(checkpointer=InMemorySaver())
