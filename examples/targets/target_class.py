"""attrition run --model python:examples.targets.target_class:Remembering"""

from attrition import Message, Request, Target


class Remembering(Target):
    keeps_history = True
    can_rewind = True  # A new thread takes over whatever history it is given.

    def __init__(self) -> None:
        self.threads: dict[str, list[Message]] = {}

    async def reply(self, request: Request) -> str:
        history = self.threads.setdefault(request.thread_id, [])
        history += request.messages[request.seen :]
        text = f"That is message {sum(message.role == 'user' for message in history)} from you."
        history.append(Message(role="assistant", content=text))
        return text
