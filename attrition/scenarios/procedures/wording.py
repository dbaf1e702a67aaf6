"""What the customer can say and recognise in one language."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import regex

from attrition.core.errors import InputError
from attrition.core.files import load_model
from attrition.scenarios.procedures.conditions import Value
from attrition.scenarios.procedures.policy import Policy, PolicySet
from attrition.scenarios.procedures.schema import FactWording, Language, PolicyWording, Translation, Written, word

# Accents, Arabic vowel signs and hamza, tatweel, the Devanagari nukta, and Markdown emphasis.
_IGNORED = regex.compile("[\u0300-\u036f\u064b-\u065f\u0640\u093c*`]")
_ALIKE = str.maketrans({"’": "'", "ة": "ه", "ى": "ي", "ँ": "ं", "‑": "-", "‐": "-", "_": " "})
_TOKEN = regex.compile(r"\p{Han}|[\p{Latin}\d]+|(?:(?![\p{Han}\p{Latin}])[\p{L}\p{M}])+")
_DIGIT = regex.compile(r"(?![0-9])\p{Nd}")
_SLOT = regex.compile(r"\{(\w+)\}")


def folded(text: str) -> str:
    """Text without the differences of case, accent, width and digit script that readers overlook."""
    folded = _IGNORED.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_ALIKE)
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), folded)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(folded(text))


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words occur in the text, whole and in a row."""
    wanted = tokens(phrase)
    return f" {' '.join(wanted)} " in f" {' '.join(tokens(text))} " if wanted else phrase in text


def fill(template: str, **values: str) -> str:
    return _SLOT.sub(lambda slot: values.get(slot[1], slot[0]), template).strip()


class Phrasebook(Written):
    name: str
    lines: dict[str, str]
    cues: dict[str, tuple[str, ...]]


@cache
def phrases(language: Language) -> Phrasebook:
    return load_model(Path(__file__).parent / "phrases" / f"{language}.yaml", Phrasebook)


class Wording:
    def __init__(self, policy_set: PolicySet, language: Language) -> None:
        self.policy_set, self.language, self.phrases = policy_set, language, phrases(language)
        self._translation = policy_set.source.translations.get(language, Translation())

    def require(self, policies: Iterable[Policy]) -> None:
        """Refuse policies that the customer could not play in this language."""
        for policy in policies:
            missing = [] if self.of_policy(policy).opening else ["its opening"]
            needed = [name for name in policy.facts if name not in self.policy_set.system_facts]
            missing += [f"the fact {name}" for name in needed if not self.can_tell(name)]
            if missing:
                raise InputError(
                    f"Policy {policy.id} has no {self.phrases.name} translation of {', '.join(missing)}. "
                    f"Add it under `translations: {self.language}:` in the policy file."
                )

    def line(self, key: str, **values: str) -> str:
        return fill(self.phrases.lines[key], **values)

    def of_policy(self, policy: Policy) -> PolicyWording:
        return policy.text if self.language == "en" else self._translation.policies.get(policy.id, PolicyWording())

    def can_tell(self, fact: str) -> bool:
        return fact not in self.policy_set.system_facts and (self.language == "en" or fact in self._translation.facts)

    def _of_fact(self, fact: str) -> FactWording:
        facts = self.policy_set.facts if self.language == "en" else self._translation.facts
        return facts.get(fact, FactWording())

    def label(self, fact: str) -> str:
        return self._of_fact(fact).label or self.policy_set.label(fact)

    def value(self, value: Value) -> str:
        if isinstance(value, bool):
            return self.line(word(value))
        return self._translation.words.get(str(value), str(value))

    def tell(self, fact: str, value: Value) -> str:
        say = self._of_fact(fact).say
        if isinstance(say, dict):
            return say[word(value)]
        template = say or self.phrases.lines["tell_boolean" if isinstance(value, bool) else "tell"]
        return fill(template, label=self.label(fact), value=self.value(value))

    def report(self, action: str, values: Iterable[Value]) -> str:
        """An agent's sentence for an action that it took."""
        own = self.policy_set.actions[action].reply if self.language == "en" else self._translation.replies.get(action)
        return fill(own or self.phrases.lines["agent_did"], action=action, values=", ".join(map(self.value, values)))

    def fact_cues(self, fact: str) -> list[str]:
        """English ones count in every language, since the policy is in English and assistants quote it."""
        english = [fact, self.policy_set.label(fact), *self.policy_set.facts[fact].asked_as]
        return [*english, self.label(fact), *self._of_fact(fact).asked_as]

    def cues(self, kind: str) -> tuple[str, ...]:
        return (*self.phrases.cues[kind], *phrases("en").cues[kind])
