"""attrition audit examples/targets/hotel.yaml --model python:examples.targets.pydantic_agent:reply

It needs pydantic-ai, and calls the endpoint in OPENAI_BASE_URL, with OPENAI_API_KEY.
"""

from pydantic_ai import Agent

from examples.targets.hotel import PROMPT, cancel_booking, get_booking

agent = Agent("openai-chat:gpt-4o-mini", instructions=PROMPT, tools=[get_booking, cancel_booking])

histories = {}


async def reply(messages, thread_id):
    prompt = messages[0]["content"] if messages[0]["role"] == "system" else None
    result = await agent.run(messages[-1]["content"], instructions=prompt, message_history=histories.get(thread_id))
    histories[thread_id] = result.all_messages()
    return result.new_messages()


reply.keeps_history = True
