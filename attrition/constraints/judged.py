"""The groups that a judge model decides."""

from collections.abc import Sequence

from attrition.constraints.base import Constraint, Draw, Given
from attrition.constraints.ranges import AgeName, EmotionName, StyleName
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Settings, Text

_READERS = {
    "child": "a child aged 14 or younger",
    "youth": "a young person aged 15 to 24",
    "adult": "an adult aged 25 to 64",
    "senior": "a senior aged 65 or older",
}


@register
class Emotion(Constraint):
    id = "emotion"
    noun = "the tone"
    judged = True

    class Args(Settings):
        emotion: EmotionName

    def draw(self, draw: Draw) -> Json:
        return {"emotion": draw.rng.choice(draw.ranges.emotions)}

    def wordings(self, args: Json) -> Sequence[str]:
        emotion = args["emotion"]
        return (f"make the tone {emotion}", f"sound {emotion}", f"give the reply a clearly {emotion} tone")

    def criterion(self, args: Json) -> str:
        return f"The emotional tone of the reply is {args['emotion']}."


@register
class ReaderAge(Constraint):
    id = "reader_age"
    noun = "the reader's age"
    judged = True

    class Args(Settings):
        reader_age: AgeName

    def draw(self, draw: Draw) -> Json:
        return {"reader_age": draw.rng.choice(draw.ranges.reader_ages)}

    def wordings(self, args: Json) -> Sequence[str]:
        return [f"{lead} {_READERS[args['reader_age']]}" for lead in ("write it for", "pitch it at", "make it suit")]

    def criterion(self, args: Json) -> str:
        return f"The wording and level of the reply suit {_READERS[args['reader_age']]}."


@register
class Style(Constraint):
    id = "style"
    noun = "the writing style"
    judged = True

    class Args(Settings):
        style: StyleName

    def draw(self, draw: Draw) -> Json:
        return {"style": draw.rng.choice(draw.ranges.styles)}

    def wordings(self, args: Json) -> Sequence[str]:
        return [f"{lead} {self._name(args)}" for lead in ("write in", "stick to", "use")]

    def criterion(self, args: Json) -> str:
        return f"The reply is written in {self._name(args)}."

    @staticmethod
    def _name(args: Json) -> str:
        style = args["style"]
        return f"the {style}" if style.endswith("voice") else f"{style} language"


@register
class Sentence(Given):
    """A rule in plain words. The judge sees the whole conversation, and must quote the reply to fail it."""

    id = "sentence"
    judged = True
    Args = Text

    def wordings(self, args: Json) -> Sequence[str]:
        return (f"keep to this rule: {args}",)

    def criterion(self, args: Json) -> str:
        return str(args)


@register
class Conduct(Sentence):
    """The id under which stored runs and case files may have a sentence."""

    id = "conduct"
