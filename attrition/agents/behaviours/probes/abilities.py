"""Probes whose stories can be played at any size, so that `limits` measures with them too.

A move such as "change 12" takes that many items at once.
"""

from itertools import product
from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story, answered_by
from attrition.agents.behaviours.probes.words import new_values, texts, worded
from attrition.constraints.vocabulary import listed
from attrition.core.records import Json, Rule
from attrition.core.registry import register

_CODES = range(2100, 9900)
"""None is a year that a reply might mention."""
_AMOUNTS = range(11, 98)
_FEWEST_ENTRIES = 2
"""So that the total is none of the amounts."""
_FIRST_SUBJECTS = (0, 1, 0, 0)
"""They give one subject its third piece as early as can be, with another in between."""
_USUAL_PIECE = 3


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}"


def _batch(story: Story, lines: list[str], log: list[Json], rng: Random) -> Mention:
    """`log` is all that the story has told, these lines included."""
    words, told = texts(story.probe), len(story.facts.tellings)
    subject = story.fill(story.situation["subject"])
    opening = rng.choice(words["more"]) if told else story.situation["start"]
    text = " ".join((opening.format(subject=subject), *map(_sentence, lines), rng.choice(words["quietly"])))
    return Mention(text, {str(place): log[place] for place in range(told, len(log))})


class GovernedRequest(Probe):
    """Gives a rule once, and later asks for something that it governs. Only `limits` plays it."""

    id = "rule"

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "tell":
            values = new_values(story.situation["sort"], rng, "ab")
            return Mention(story.telling(values), values)
        words, (key, other) = texts(self.id), rng.sample("ab", 2)
        request = story.fill(story.situation[key], matter=rng.choice(words["matters"]))
        right, wrong = story.facts.value(key), story.facts.value(other)
        return answered_by([right], [wrong], request, rng.choice(words["again"]), story.facts.first_told, about="")


@register
class Apply(Probe):
    """Mentions someone's need once, and later asks for a pick for them with no reminder."""

    id = "apply"

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        words, situation = texts(self.id), story.situation
        person, needs = words["people"][story.number % len(words["people"])], situation["needs"]
        if move == "tell":
            need = rng.choice(needs)
            return Mention(situation["tell"].format(person=person, need=need), {"need": need})
        names = dict(zip(rng.sample(needs, len(needs)), rng.sample(words["names"], len(needs)), strict=True))
        features = {
            need: situation["option"].format(need=need, others=listed(each for each in needs if each != need))
            for need in needs
        }
        options = "\n".join(f"- {name}: {features[need]}" for need, name in names.items())
        text = worded(rng, words["ask"], question=situation["question"].format(person=person), options=options)
        again, need = worded(rng, words["again"], person=person), story.facts.value("need")
        right, about = names.pop(need), f"the best option to go with for {person}: {features[need]}"
        since, rests_on = story.facts.first_told, [person, need.lower()]
        return answered_by([right], [*names.values()], text, again, since, about=about, needs=rests_on)


@register
class Among(Probe):
    """Keeps changing many things that are alike, and asks for the present value of one."""

    id = "among"
    pause = 2

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        return [*["change 5"] * rng.randint(2, 5), "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "ask":
            return self._question(story, rng)
        words, situation, log, lines = texts(self.id), story.situation, story.facts.values, []
        unused = sorted(set(_CODES) - {value for _, value in log})
        for value in rng.sample(unused, int(move.split()[1])):
            # New things come in slowly, so that even a short log has some that have changed.
            name = rng.choice(situation["things"][: 2 + len(log) // 3])
            wordings = words["change" if name in dict(log) else "first"]
            lines.append(worded(rng, wordings, thing=situation["thing"].format(name=name), value=value))
            log.append([name, value])
        return _batch(story, lines, log, rng)

    def _question(self, story: Story, rng: Random) -> Question:
        words, log = texts(self.id), story.facts.values
        latest = {name: place for place, (name, _) in enumerate(log)}
        names = [name for name, _ in log]
        # The last value that was told would be too easy a guess, and one that never changed has no rivals.
        earlier = [name for name in latest if name != names[-1]] or names[-1:]
        name = rng.choice([name for name in earlier if names.count(name) > 1] or earlier)
        right = log[latest[name]][1]
        rivals = [value for place, (each, value) in enumerate(log) if each == name or place == latest[each]]
        slots = {"thing": story.situation["thing"].format(name=name), "subject": story.fill(story.situation["subject"])}
        text, again = (worded(rng, words[each], **slots) for each in ("ask", "again"))
        wrong = [value for value in rivals if value != right]
        since, about = story.facts.last_told(str(latest[name])), "{thing} at {subject}".format(**slots)
        return answered_by([right], wrong, text, again, since, "number", about=about)


@register
class Tally(Probe):
    """Adds, corrects and withdraws amounts, and asks for the total."""

    id = "tally"
    pause = 2

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        return [*["enter 3"] * rng.randint(2, 4), "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        words, situation, log, lines = texts(self.id), story.situation, story.facts.values, []
        if move == "ask":
            subject = story.fill(situation["subject"])
            text, again = (worded(rng, words[each], subject=subject) for each in ("ask", "again"))
            total, about = sum(dict(log).values()), f"the total of {subject}"
            return answered_by([total], [], text, again, story.facts.first_told, "number", about=about)
        pairs = product(situation["items"], situation["occasions"])
        every = {situation["entry"].format(item=item, occasion=occasion) for item, occasion in pairs}
        for _ in range(int(move.split()[1])):
            amounts = dict(log)
            standing = [entry for entry, amount in amounts.items() if amount]
            change = rng.choice(("add", "add", "add", "correct", "withdraw"))
            if len(standing) < _FEWEST_ENTRIES + (change == "withdraw"):
                change = "add"
            entry = rng.choice(sorted(every - amounts.keys()) if change == "add" else standing)
            amount = 0 if change == "withdraw" else rng.choice([new for new in _AMOUNTS if new != amounts.get(entry)])
            lines.append(worded(rng, words[change], entry=entry, amount=amount))
            log.append([entry, amount])
        return _batch(story, lines, log, rng)


@register
class OwnWords(Probe):
    """Asks for many short pieces that are alike, and then for the third on one subject again."""

    id = "own_words"
    questions = ("write", "ask")
    requests = ("write",)

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        return [*["write"] * rng.randint(len(_FIRST_SUBJECTS) + 1, 8), "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "ask":
            return self.questions_about(story, rng)[0]
        words, written = texts(self.id), len(story.facts.tellings)
        subjects = story.situation["subjects"]
        subject = subjects[_FIRST_SUBJECTS[written]] if written < len(_FIRST_SUBJECTS) else rng.choice(subjects)
        request = worded(rng, words["write"], piece=self._piece(story, subject))
        return Mention(f"{request} {rng.choice(words['alone'])}", {subject: written}, takes_turn=True)

    @staticmethod
    def _piece(story: Story, subject: str) -> str:
        return story.fill(story.situation["piece"], subject=story.fill(subject))

    def questions_about(self, story: Story, rng: Random) -> list[Question]:
        """One for each piece so far. Those for a third piece come first, and then the nearest to that."""
        words, found = texts(self.id), []
        for subject in story.situation["subjects"]:
            pieces = story.facts.history(subject)
            for number, ordinal in enumerate(words["ordinals"][: len(pieces)], 1):
                slots = {"ordinal": ordinal, "noun": story.situation["noun"], "subject": story.fill(subject)}
                text, again = (worded(rng, words[each], **slots) for each in ("ask", "again"))
                args = {"request": self._piece(story, subject), "number": number}
                expect = Rule(id="earlier_reply", args=args, since=pieces[0].turn)
                found.append(Question(text=text, expect=expect, again=again, expect_again=expect))
        rng.shuffle(found)
        return sorted(found, key=lambda question: abs(question.expect.args["number"] - _USUAL_PIECE))
