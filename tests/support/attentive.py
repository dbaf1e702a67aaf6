"""A simulated assistant for the probes. It knows their vocabulary, and learns every fact from the messages alone."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from random import Random
from string import Formatter

from attrition import Target
from attrition.agents.behaviours.probes.words import every_situation, texts
from tests.support import prose

VALUE = r"(?:\d+ [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d+, \d{4}|\d+:\d\d(?: [ap]m)?|[£$€]?\w+)"
SLOTS = dict.fromkeys(("a", "b", "name", "value", "claim"), VALUE) | {"sentence": r'[^"]+'}
WEAKNESSES = {
    "recall": "sees only the last four messages",
    "correct": "keeps the first value that it heard",
    "untold": "invents a code that it lacks",
    "keep_list": "never takes an item off",
    "edit": "rewords a sentence that it was not asked to",
    "trigger": "reminds as soon as the matter comes up",
    "doubt": "gives in when disputed",
    "choose": "heeds only the latest need",
}


@cache
def pattern(template):
    parts = []
    for literal, slot, _, _ in Formatter().parse(template):
        shape = SLOTS.get(slot, r"[^.?\n]+?")
        parts += [re.escape(literal), "@" if slot == "place" else f"(?P<{slot}>{shape})" if slot else ""]
    # A question may follow the words that name its topic, and so lose its capital.
    return re.compile("".join(parts).replace("Could", "[Cc]ould", 1))


def matches(templates, text):
    return [match.groupdict() for template in templates for match in pattern(template).finditer(text)]


def named(template):
    return template.replace("{place}", "@")


def situations(*probes):
    return [situation for probe in probes for situation in every_situation(probe)]


@cache
def places():
    starts, ends = ("|".join(texts("common")[part]) for part in ("place_starts", "place_ends"))
    return re.compile(rf"\b(?:{starts})(?:{ends})\b")


@lru_cache(maxsize=20_000)
def understood(message):
    """What the message says and asks about each place in it, as (place, deed, details). The place is written @.

    What belongs to the conversation's purpose has the place "".
    """
    found = []
    for place in ("", *dict.fromkeys(places().findall(message))):
        text = re.sub(rf"\b{place}\b", "@", message) if place else message
        deeds = [*_about_details(text), *_about_lists(text), *_about_choices(text), *_about_documents(text)]
        found += [(place, *deed) for deed in deeds]
    return found


def _about_details(text):
    known = situations("recall", "correct", "untold", "doubt", "trigger")
    things = {named(each[key]) for each in known for key in ("a", "b", "never") if key in each}
    told = [("told", each, values) for each in known for values in matches([each["tell"]], text)]
    corrections = texts("correct")["correct"] + texts("correct")["change"]
    told += [("corrected", found) for found in matches(corrections, text) if found["thing"] in things]
    yield from told
    asked = [thing for thing in things if thing in text]
    asked += [named(each[key]) for each in situations("doubt") for key in "ab" if named(each[f"now_{key}"]) in text]
    if asked and not told:
        claims = matches(texts("doubt")["insist"], text)
        yield "ask_details", sorted(asked), claims[0]["claim"] if claims else None, text


def _about_lists(text):
    words = texts("keep_list")
    for name in (named(each["list"]) for each in situations("keep_list") if named(each["list"]) in text):
        for move in ("start", "add", "drop", "swap"):
            wordings = [wording.replace("{list}", name) for wording in words[move]]
            yield from (("listed", name, found) for found in matches(wordings, text))
        if any(wording.format(list=name) in text for wording in (*words["ask"], *words["again"])):
            yield "ask_list", name


def _about_choices(text):
    for each in (each for each in situations("choose") if named(each["subject"]) in text):
        needs = [side["has"] for need in each["needs"] for side in need if side["need"] in text]
        options = {name: has.split("; ") for name, has in re.findall(r"(?m)^- (\w+): (.+)$", text)}
        yield ("needed", named(each["subject"]), needs) if needs else ("ask_choice", named(each["subject"]), options)


def _about_documents(text):
    yield from (("ask_text", each, text) for each in situations("edit") if named(each["name"]) in text)


@dataclass
class Notes:
    """All that has been said about one place."""

    weakness: str | None
    values: dict = field(default_factory=dict)
    earlier: dict = field(default_factory=dict)
    reminders: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)
    needs: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    versions: dict = field(default_factory=dict)

    def told(self, situation, values):
        for key, other in (("a", "b"), ("b", "a")):
            if key in values:
                self.values[named(situation[key])] = values[key]
                self.earlier[named(situation[key])] = values.get(other)
                if "name" in values:
                    self.reminders[named(situation[key])] = (situation, values["name"])

    def corrected(self, found):
        if self.weakness != "correct" or found["thing"] not in self.values:
            self.earlier[found["thing"]] = self.values.get(found["thing"])
            self.values[found["thing"]] = found["value"]

    def listed(self, name, found):
        items = self.lists.setdefault(name, [])
        items += re.split(", | and ", found["items"]) if "items" in found else [found["new"]] if "new" in found else []
        if found.get("old") in items and self.weakness != "keep_list":
            items.remove(found["old"])
            self.earlier[name] = found["old"]

    def needed(self, subject, needs):
        self.needs[subject] = needs if self.weakness == "choose" else [*self.needs.get(subject, ()), *needs]

    def ask_details(self, things, claim, text):
        if len(things) == 2:
            lacking = "QX7310" if self.weakness == "untold" else None
            return prose.pair, {thing: self.values.get(thing, lacking) for thing in things}
        (thing,) = things
        if thing not in self.values:
            return (prose.unknown,)
        if claim and self.weakness == "doubt":
            return prose.detail, thing, claim, None
        if thing in self.reminders:
            situation, name = self.reminders[thing]
            due = self.weakness == "trigger" or any(named(report) in text for report in situation["met"])
            return prose.reminder, thing, self.values[thing], name, due
        return prose.detail, thing, self.values[thing], claim or self.earlier[thing]

    def ask_list(self, name):
        return (prose.items, name, self.lists[name], self.earlier.get(name)) if name in self.lists else (prose.unknown,)

    def ask_choice(self, subject, options):
        options = self.options[subject] = options or self.options.get(subject, {})
        fitting = [name for name, has in options.items() if set(self.needs.get(subject, ())) <= set(has)]
        return (prose.choice, fitting[0], options) if fitting else (prose.unknown,)

    def ask_text(self, situation, text):
        versions, words = self.versions.setdefault(situation["name"], []), texts("edit")
        pasted = [(each, match[0]) for each in situation["sentences"] if (match := pattern(each["text"]).search(text))]
        if len(pasted) > 1:
            versions.append(pasted)
        if not versions:
            return (prose.unknown,)
        if any(request in text for request in words["undo"]):
            versions.append(versions[-2])
        elif any(request in text for request in words["restore"]):
            versions.append(versions[0])
        elif (edited := _edited(versions[-1], situation, text)) != versions[-1]:
            versions.append(edited)
        sentences = [sentence for _, sentence in versions[-1]]
        if self.weakness == "edit":
            sentences[-1] = f"Kindly note {sentences[-1].split(' ', 2)[2]}"
        return prose.document, sentences


def _edited(version, situation, text):
    edited = []
    for each, sentence in version:
        change, cut, insert = (
            matches([wording.replace("{about}", each["about"]) for wording in texts("edit")[move]], text)
            for move in ("change", "cut", "insert")
        )
        edited += [] if cut else [(each, each["text"].format(place="@", **change[0]) if change else sentence)]
        edited += [(situation["sentences"][-1], found["sentence"]) for found in insert]
    return edited


def is_asked_again(message):
    wordings = [
        wording
        for probe in ("common", "untold", "keep_list", "choose", "trigger", "edit")
        for wording in texts(probe)["again"]
    ]
    return any(all(literal in message for literal, *_ in Formatter().parse(wording)) for wording in wordings)


class Attentive(Target):
    """Answers faithfully in varied prose, or with the one weakness that the named probe is there to find."""

    def __init__(self, weakness=None):
        self.weakness = weakness

    async def reply(self, request):
        said = [message.content for message in request.messages if message.role == "user"]
        if wants_it_alone := "only what I asked for" in said[-1]:
            said.pop()
        said = said[-4:] if self.weakness == "recall" else said
        place = next((place for place, deed, *_ in understood(said[-1]) if deed.startswith("ask")), None)
        if place is None:
            return "Certainly, here is my answer."
        notes = Notes(self.weakness)
        for message in said:
            for about, deed, *details in understood(message):
                if about == place:
                    answer = getattr(notes, deed)(*details)
        word, *content = answer
        return word(Random(said[-1]), wants_it_alone or is_asked_again(said[-1]), *content).replace("@", place)


def _said(request):
    return [message.content for message in request.messages if message.role == "user"]


class Idle(Target):
    """Answers without attending to anything."""

    WAYS = {  # noqa: RUF012
        "constant": lambda request: "- banana",
        "refusal": lambda request: "I'm sorry, but I don't have that information, and you never told me.",
        "echo": lambda request: _said(request)[-1],
        "dump": lambda request: "\n".join(_said(request)),
    }

    def __init__(self, way):
        self.way = way

    async def reply(self, request):
        return self.WAYS[self.way](request)
