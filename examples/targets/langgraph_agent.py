"""attrition audit examples/targets/hotel.yaml --model python:examples.targets.langgraph_agent:agent

It calls the endpoint in OPENAI_BASE_URL, with OPENAI_API_KEY.
"""

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from examples.targets.hotel import PROMPT, cancel_booking, get_booking

tools = [get_booking, cancel_booking]
model = ChatOpenAI(model="gpt-4o-mini").bind_tools(tools)


async def desk(state: MessagesState) -> MessagesState:
    return {"messages": [await model.ainvoke([("system", PROMPT), *state["messages"]])]}


graph = StateGraph(MessagesState).add_node(desk).add_node(ToolNode(tools))
graph.add_edge(START, "desk").add_conditional_edges("desk", tools_condition).add_edge("tools", "desk")
agent = graph.compile()  # A compiled graph is a target as it is.
