"""attrition run --model python:examples.targets.function:reply"""


def reply(messages: list[dict[str, str]]) -> str:
    """Call your own assistant here. The function may be async, and may take `thread_id`."""
    return f"That is message {sum(message['role'] == 'user' for message in messages)} from you."
