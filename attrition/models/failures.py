"""The ways in which a call can fail. Only a malformed tool call can fail a turn."""

from typing import Literal

from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import EndReason, Reply, Usage

Setting = Literal["api_key_env", "max_tokens_field", "fold_system_prompt", "api"]


class Temporary(Exception):
    """Worth another try."""

    def __init__(
        self, message: str, *, wait: float | None = None, delivered: bool = True, usage: Usage | None = None
    ) -> None:
        super().__init__(message)
        self.usage = usage
        """What was billed for the try, though its reply is of no use."""
        self.wait = wait
        self.delivered = delivered
        """Whether the target may have taken the message in."""


class Unreachable(Temporary):
    def __init__(self, message: str) -> None:
        super().__init__(message, delivered=False)


class Rejected(Exception):
    """This request will never be answered, and that ends its session. It is recorded like a reply."""

    def __init__(self, reason: EndReason, detail: str, usage: Usage | None = None, said: str = "") -> None:
        """`said` is what had been sent of a reply that was stopped."""
        super().__init__(detail)
        self.reason, self.usage, self.said = reason, usage, said


class Paused(IncompleteError):
    """One session cannot go on for now. The others can."""

    reason = EndReason.ENDPOINT_ERROR


class JudgeFailed(Paused):
    reason = EndReason.JUDGE_ERROR


class TargetCrashed(Paused):
    reason = EndReason.TARGET_ERROR


class BudgetSpent(Paused):
    reason = EndReason.BUDGET


class EndpointDown(Paused):
    """No session can go on for now."""


class Misconfigured(InputError):
    """A wrong key, model or address."""

    def __init__(self, message: str, *, cure: Setting | None = None) -> None:
        super().__init__(message)
        self.cure = cure


class Denied(Misconfigured):
    """A wrong key or address, unless they have worked: firewalls and routers also say this of single requests."""

    def __init__(self, guess: str, detail: str, *, cure: Setting | None = None) -> None:
        super().__init__(f"{guess} ({detail})", cure=cure)
        self.detail = detail


class BadRequest(Exception):
    """The endpoint does not take this request: a wrong setting if it never took any, else this request's fault."""

    def __init__(self, message: str, *, cure: Setting | None = None) -> None:
        super().__init__(message)
        self.cure = cure


class SchemaRefused(Exception):
    """The endpoint would not take a request for structured output, and may take the same one without."""


class TooLarge(Exception):
    """The reply is past our own limit, so nothing can be said of it."""

    LIMIT = 50_000_000

    def __init__(self) -> None:
        super().__init__(f"its reply is over the limit of {self.LIMIT / 1e6:g} MB")


class MalformedCall(Exception):
    """The provider could not read a tool call that the model wrote. That is a reply, and the model answers for it."""

    def __init__(self, reply: Reply) -> None:
        super().__init__("the model wrote a malformed tool call")
        self.reply = reply


class ThreadLost(Exception):
    """A target that keeps its own history may or may not have seen the last message."""
