"""attrition audit examples/targets/hotel.yaml --model python:examples.targets.openai_agent:reply

It needs openai-agents, and calls the endpoint in OPENAI_BASE_URL, with OPENAI_API_KEY.
"""

from agents import Agent, Runner, function_tool, set_tracing_disabled

from examples.targets.hotel import PROMPT, cancel_booking, get_booking

tools = [function_tool(get_booking), function_tool(cancel_booking)]
agent = Agent(name="desk", model="gpt-4o-mini", instructions=PROMPT, tools=tools)

set_tracing_disabled(True)  # The SDK would send each conversation to OpenAI.


async def reply(messages):
    result = await Runner.run(agent, messages)
    return result.to_input_list()
