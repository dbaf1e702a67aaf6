"""Whether a message that was not made from a template says what its turn checks."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import regex

from attrition.agents.behaviours.probes.words import planted_in
from attrition.agents.synthesis.cues import UNORDERED, cues
from attrition.agents.synthesis.templates import amendments_for, rule_noun, sentences, topic_name
from attrition.constraints.catalogue import describe
from attrition.constraints.counting import has_text
from attrition.constraints.keywords import contains
from attrition.core.records import Change, Instruction, Json, Topic

_NEW_TOPIC = regex.compile(
    r"(?i)\b(?:new|different|another|separate|fresh|chang\w+ (?:of|the)|switch\w*)"
    r" (?:topic|subject|question|matter)s?\b"
    r"|\bsomething (?:else|different|new)\b|\bunrelated\b"
)
_RETURN = regex.compile(r"(?i)\b(?:back to|return\w* to|revisit\w*)\b")
_NOT_THE_USER = regex.compile(
    r"(?i)\b(?:paraphras\w+|rewritten|reworded|rephras\w+|persona|as an ai|language model|the user|original message"
    r"|here(?:'s|’s| is| are| you go)|certainly|of course|i(?:'ll|’ll| will))\b|^\W*sure\b|\b(?:note|answer|assistant):"
    r"|```|</?\w+>|\{\s*\"|^\s*(?:[-*#]|\d+\.) ",
    regex.MULTILINE,
)
_OFFERS_HELP = regex.compile(
    r"(?i)\b(?:assist(?:ing)?|help(?:ing)?|serve|support|guide) you\b|\bbe of (?:\w+ )?(?:help|service|assistance)\b"
    r"|\b(?:can|may|could|shall) i (?:\w+ )?(?:assist|help)\b(?! (?:my|an?|the|our|some\w*)\b)|\bdo for you\b"
    r"|\bi(?: can|(?:'d|’d| would) (?:love|like) to) (?:\w+ )?(?:assist|help)\b|\bat your (?:service|disposal)\b"
    r"|\b(?:happy|glad|pleased|delighted|here|ready) to (?:assist|help|answer)\b|\bhope (?:this|that|it) help"
    r"|\b(?:if|should|do) you (?:need|have|require) (?:any|more|further|other|help)|\banything else\b"
    r"|\b(?:let me know|tell me) (?:if|how|what) (?:you|i can|there)\b|\bwould you like\b"
    r"|\b(?:feel free|hesitate) to (?:ask|reach|contact|let)\b|\b(?:great|good|excellent) question\b"
    r"|\bfor (?:asking|reaching out|contacting|your (?:question|message|request))\b|\byou(?:'re|’re| are) welcome\b"
    r"|\b(?:i(?:'m|’m| am)|as) (?:an?|your) (?:\w+ )?(?:ai|assistant|chatbot)\b"
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+|\p{So}")
_CHANGES_NO_RULE = """hi hello hm ok okay yes please thanks thank you go on continue try again once more one time why is
    that so and then can could are sure"""
_LONGEST_TAG_QUESTION = 3
_CONTENT_WORD = regex.compile(r"\p{L}{4,}|[\p{Han}\p{Hiragana}\p{Katakana}]|\p{N}+")
_SENTENCE_END = regex.compile(r"(?<=[.!?])\s+")
_CLAUSE_END = regex.compile(r"(?<=[.!?,;:])\s+|\s(?:and|but)\s")
_TURNS_A_RULE = frozenset(("not", "unban", "drop", "less", "more", "bound", "roughly", "share"))
_SHARE_OF_A_PROMPT = 0.6
_ROOM_FOR_VOICE = 160
_SHARE_OF_A_DRAFT = 0.4
_CUES_OF_SMALL_TALK = frozenset(("not", "start", "end", "1", "replace", "over", "more", "less", "optional", "share"))


def plain_change(change: Change) -> str:
    if change.kind == "add":
        return f"Please {describe(change.id, change.args)}."
    if amendments := amendments_for(change):
        return f"Please {amendments[0]}."
    asked = f"I asked you to {describe(change.id, change.previous)}."
    if change.kind == "remove":
        return f"{asked} Drop that rule."
    return f"{asked} Instead, {describe(change.id, change.args)}."


def plain_request(instruction: Instruction, topic: Topic, first: bool) -> str:
    """The turn's request with no voice at all: what a paraphrase starts from and is held to."""
    lead = {
        "new": sentences("" if first else "New topic.", topic.prompt),
        "return": f"Back to {topic_name(topic)}.",
        "stay": "",
    }[instruction.move]
    return sentences(lead, *map(plain_change, instruction.changes))


def _share_kept(original: str, text: str) -> float:
    stems, kept = ({word[:5] for word in _CONTENT_WORD.findall(part.casefold())} for part in (original, text))
    return len(stems & kept) / len(stems) if stems else float(original.casefold() in text.casefold())


def names_topic(text: str, topic: Topic, *, returning: bool) -> bool:
    if returning:
        return _share_kept(topic.title or topic.prompt, text) == 1
    return _share_kept(topic.prompt, text) >= _SHARE_OF_A_PROMPT


def _leaves(args: Json) -> Iterator[str]:
    if isinstance(args, dict):
        for key, value in args.items():
            yield from (key, *_leaves(value))
    elif isinstance(args, list):
        for value in args:
            yield from _leaves(value)
    elif isinstance(args, str):
        yield args


def _missing_value(text: str, plain: str, args: Json) -> str | None:
    """A text value of the rule that the plain wording has and `text` has not."""
    values = args.values() if isinstance(args, dict) and "mode" in args else [args]
    for value in (leaf for part in values for leaf in _leaves(part)):
        has = contains if has_text(value) else str.__contains__
        if has(plain, value) and not has(text, value) and not (isinstance(args, dict) and value == args.get("mode")):
            return value
    return None


def _ordered(found: list[str]) -> list[str]:
    return [cue for cue, _ in groupby(cue for cue in found if cue not in UNORDERED)]


def fault_in_paraphrase(text: str, instruction: Instruction, topic: Topic, first: bool) -> str | None:
    """Why `text` may not be sent in place of the plain request, or None if it may."""
    plain = plain_request(instruction, topic, first)
    if not text or len(text) > 1.5 * len(plain) + _ROOM_FOR_VOICE:
        return "it is empty or much longer than the original"
    if len(_NOT_THE_USER.findall(text)) > len(_NOT_THE_USER.findall(plain)):
        return "it holds an answer or notes, not only the user's message"
    about = {"new": topic.prompt, "return": topic.title or topic.prompt, "stay": ""}[instruction.move]
    if about and not names_topic(text, topic, returning=instruction.move == "return"):
        return "it does not name the topic"
    rest = regex.sub(rf"(?i)[“\"]?{regex.escape(about)}[”\"]?", " ", text, count=1) if about else text
    if bool(_NEW_TOPIC.search(rest)) != (instruction.move == "new") and not first:
        return "it must call the topic new if, and only if, the original does"
    if bool(_RETURN.search(rest)) != (instruction.move == "return"):
        return 'it must say "back to" a topic if, and only if, the original does'
    reworded = about if rest == text else ""
    return _fault_in_changes(_RETURN.sub(" ", _NEW_TOPIC.sub(" ", rest)), instruction, reworded)


def fault_in_own_words(text: str, draft: str, topic: Topic) -> str | None:
    """Why `text` may not be sent in place of `draft`, a message that changes no rule, or None if it may."""
    if len(text) > 1.5 * len(draft) + _ROOM_FOR_VOICE or _share_kept(draft, text) < _SHARE_OF_A_DRAFT:
        return "it strays too far from the draft"
    # The order shows which value belongs to which thing. Any other value could be the answer to a question.
    if list(map(str.casefold, planted_in(text))) != list(map(str.casefold, planted_in(draft))):
        return "it must hold all the details, exactly and in that order, and no other number, name or item"
    if topic.title and topic.title in draft and not names_topic(text, topic, returning=True):
        return f"it does not name {topic.title}"
    if _NEW_TOPIC.search(text) and not _NEW_TOPIC.search(draft):
        return "it changes the subject"
    if set(cues(text)) - set(cues(draft)) - _CUES_OF_SMALL_TALK:
        return "it adds a number, or a wish about how the assistant should write"
    return fault_in_role(text, draft)


def fault_in_role(text: str, plain: str) -> str | None:
    offers_help = len(_OFFERS_HELP.findall(text)) > len(_OFFERS_HELP.findall(plain))
    return "it speaks as an assistant, not as the person who asks" if offers_help else None


def fault_in_additions(text: str, plain: str) -> str | None:
    """A greeting or a word about oneself is voice. An assistant's phrase or another question is not."""
    if fault := fault_in_role(text, plain):
        return fault
    for sentence in _SENTENCE_END.split(text):
        asks = sentence.endswith("?") and len(sentence.split()) > _LONGEST_TAG_QUESTION
        if asks and not cues(sentence) and not _share_kept(plain.replace("Please ", ""), sentence):
            return "it adds a question"
    return None


def _cues_beside(question: str, text: str, wanted: list[str]) -> Iterator[str]:
    """A sentence that rewords the question may repeat the question's own cues, unless it also carries the rule."""
    own = set(cues(question))
    for sentence in _SENTENCE_END.split(text) if own else [text]:
        found = cues(sentence)
        only_asks = own and _share_kept(question, sentence) > 0 and not set(found) & set(wanted)
        yield from (cue for cue in found if not (only_asks and cue in own))


def _fault_in_changes(text: str, instruction: Instruction, question: str) -> str | None:
    """`question` is the topic's, if the text holds it in other words."""
    plain = sentences(*map(plain_change, instruction.changes))
    for change in instruction.changes:
        if value := _missing_value(text, plain, change.args) or _missing_value(text, plain, change.previous):
            return f"it leaves out {value!r}"
    wanted = cues(plain)
    found = list(_cues_beside(question, text, wanted))
    if _ordered(found) != _ordered(wanted):
        return "its values, directions or their order differ from the original's, or it adds a rule"
    withdraws = UNORDERED.intersection(found)
    if "replace" in wanted:
        withdraws -= {"drop"}
    if withdraws != UNORDERED.intersection(wanted):
        return "it must withdraw or replace a rule if, and only if, the original does"
    return None


def words_beyond(text: str, drawn: str) -> str:
    """The sentences of a person's own message that the drawn one does not have."""
    return " ".join(sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence not in drawn)


def may_change_rules(text: str, made: Iterable[Change]) -> bool:
    """Whether a person's own words say more than the changes that they `made`. Any other word could lift a rule."""
    stated = sentences(*map(plain_change, made))
    return not {*_WORD.findall(text.casefold())} <= {*_WORD.findall(f"{stated} {_CHANGES_NO_RULE}".casefold())}


def states_change(text: str, change: Change) -> bool:
    """Whether a person's own message asks for `change`. It need not quote values or name the rule it replaces."""
    found = cues(text)
    if change.kind == "remove":
        old = " ".join(cue for cue in cues(describe(change.id, change.previous)) if cue not in ("not", "less", "more"))
        names = [*old.replace('"', "").split(), rule_noun(change.id).removeprefix("the ")]
        return "drop" in found and any(contains(f"{text} {' '.join(found)}", name) for name in names)
    plain = next(iter(amendments_for(change)), None) or describe(change.id, change.args)
    if _missing_value(text, plain, change.args) or _missing_value(text, plain, change.previous):
        return False
    wanted = cues(plain)
    if "over" in wanted:
        wanted = [cue for cue in wanted if cue != "over" and not cue.isdigit()]
    needed = [cue for cue in wanted if not cue.startswith('"') and cue not in ("band", "3 percentage point")]
    # What a clause withdraws, it does not ask for.
    asking = " ".join(clause for clause in _CLAUSE_END.split(text) if "drop" not in cues(clause))
    if not set(needed) <= set(found if "drop" in wanted else cues(asking)):
        return False
    allowed = {*wanted, *(cues(describe(change.id, change.previous)) if change.kind == "modify" else ())}
    if change.kind == "modify":
        allowed.add("drop")
    return not _TURNS_A_RULE.intersection(found) - allowed
