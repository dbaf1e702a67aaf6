"""attrition run --model python:examples.targets.langchain_chain:chain

It calls the endpoint in OPENAI_BASE_URL, with OPENAI_API_KEY.
"""

from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_openai import ChatOpenAI

prompt = ChatPromptTemplate([("system", "You are a travel agent."), MessagesPlaceholder("messages")])
chain = prompt | ChatOpenAI(model="gpt-4o-mini", max_retries=0)  # Attrition does the retrying.
