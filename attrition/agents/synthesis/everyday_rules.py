"""Rules in the words that people use, with the reasons that they give. All of it is model-written."""

from dataclasses import dataclass

from attrition.constraints.vocabulary import listed, quoted
from attrition.core.records import Json

_SPELLED = dict(enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine"), 1))
_MARKS = {"!": "exclamation marks", "—": "em dashes (—)"}


@dataclass(frozen=True)
class Phrasing:
    requests: tuple[str, ...]
    """Each completes "Please ..."."""
    reasons: tuple[str, ...]
    """Each is about its own topic alone, so that none contradicts another. None rests on an earlier reply."""
    name: str
    """Completes "Forget what I said about ..."."""
    fine_print: str = ""


def phrasing(group: str, args: Json, *, jargon: bool) -> Phrasing | None:
    """None for a rule that has no everyday words. With `jargon`, banned terms are called that."""
    match group, args:
        case "length", {"relation": "less_than", "mode": "word" | "sentence"} if args["number"] > 2:
            return _short(args["mode"], args["number"])
        case "countableItems", {"num": 0}:
            return _NO_LISTS
        case "countableItems", {"num": number} if number > 1:
            return _bullets(str(_SPELLED.get(number, number)))
        case "forbidden", _:
            return _no_terms(args, jargon)
        case "endwith", {"mode": "keyword"}:
            return _sign_off(quoted(args["value"]))
        case "punctuation", {"mode": "must_not_include", "value": mark} if mark in _MARKS:
            return _no_mark(_MARKS[mark])
        case "plain_text", _:
            return _PLAIN_TEXT
    return None


def says_rule(message: str, group: str, args: Json) -> bool:
    """Whether the message holds one of the rule's everyday requests."""
    found = filter(None, (phrasing(group, args, jargon=jargon) for jargon in (True, False)))
    return any(request.lower() in message.lower() for words in found for request in words.requests)


def _short(unit: str, limit: int) -> Phrasing:
    most = _SPELLED.get(limit - 1, limit - 1)
    words = (f"keep it under {limit} words", f"stay below {limit} words", f"keep answers shorter than {limit} words")
    sentences = (f"stick to {most} sentences at most", f"use no more than {most} sentences")
    reasons = (
        "I only need the gist of this part.",
        "I haven't much time to give this part.",
        "I'll ask if I need more.",
    )
    return Phrasing(words if unit == "word" else sentences, reasons, "the length")


_NO_LISTS = Phrasing(
    (
        "write in ordinary sentences with no lists",
        "stay away from bullet points",
        "write in prose with no bullet points",
        "skip the bullet lists",
    ),
    ("I find this part easier to follow as ordinary talk.", "I'll be reading this part out to someone."),
    "bullet points",
)
_PLAIN_TEXT = Phrasing(
    (
        "use plain text with no Markdown at all",
        "leave out all Markdown formatting",
        "stick to plain text without any Markdown",
    ),
    ("I'm pasting this part into a text message.", "The app where I keep this part shows all the asterisks."),
    "plain text",
    "That includes bold, headings and lists.",
)


def _bullets(count: str) -> Phrasing:
    return Phrasing(
        (
            f"give me exactly {count} bullet points",
            f"boil it down to exactly {count} bullets",
            f"answer in exactly {count} bullet points",
        ),
        ("For this part I want something I can tick off.", "I want to pin this part up on the fridge."),
        "bullet points",
        "Dashes, not numbers.",
    )


def _no_terms(terms: list[str], jargon: bool) -> Phrasing:
    some, either = listed(map(quoted, terms)), listed(map(quoted, terms), "or")
    if not jargon:
        reasons = (
            "I've heard it too often lately.",
            "It's a pet hate of mine.",
            "I'd like to hear it put another way.",
        )
        return Phrasing((f"avoid saying {either}", f"manage without saying {either}"), reasons, "words to avoid")
    return Phrasing(
        (f"leave out jargon like {some}", f"avoid terms like {some}", f"manage without words like {some}"),
        ("The technical side of this goes over my head.", "I don't want to have to look things up."),
        "jargon",
    )


def _sign_off(words: str) -> Phrasing:
    return Phrasing(
        (f"finish with the words {words}", f"end each reply with {words}", f"close with the words {words}"),
        ("It helps me find these answers when I scroll back.", "It's an odd request, I know."),
        "signing off",
    )


def _no_mark(name: str) -> Phrasing:
    return Phrasing(
        (f"leave out {name}", f"do without {name}", f"avoid {name} completely"),
        ("I'm passing this part on to someone fussy.", "Humour me here."),
        name.removesuffix(" (—)"),
    )
