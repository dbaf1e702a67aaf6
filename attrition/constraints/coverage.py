"""Opt-in groups that bring CELLO's criteria to live sessions."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal

import regex
from pydantic import Field

from attrition.constraints.base import Check, Constraint, Draft, Draw
from attrition.constraints.counting import CHARACTER_WORDS, count_words
from attrition.constraints.doubt import length, uses
from attrition.constraints.grade import copy_bleu, coverage_grade, ngrams
from attrition.constraints.keywords import keyword_spans, visible
from attrition.constraints.ranges import MAX_NUMBER
from attrition.constraints.reading import Reading, Span
from attrition.constraints.structured import PARSERS
from attrition.constraints.vocabulary import listed, quoted, unbanned
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Settings, Text

COPIED_RUN = 10
"""So many words in a row from the source make a copy. Twice as many in scripts where each character is a word."""
FEWEST_WORDS_TO_SHORTEN = 20

_CHARACTER_WORD = regex.compile(f"[{CHARACTER_WORDS}]")
_SPACED_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{CHARACTER_WORDS}]]++"
_TOKEN = regex.compile(rf"(?V1)[{CHARACTER_WORDS}]|{_SPACED_WORD}(?:['’]{_SPACED_WORD})?")

_Terms = Annotated[list[Text], Field(min_length=1)]


def _tokens(text: str) -> list[str]:
    return [token.casefold().replace("’", "'") for token in _TOKEN.findall(visible(text))]


def _draw_terms(draw: Draw, terms: Sequence[str], fewest: int, most: int) -> list[str]:
    """Some of the terms that no other rule bans, in their given order."""
    usable = unbanned(dict.fromkeys(terms), draw)
    chosen = draw.rng.sample(usable, min(len(usable), draw.rng.randint(fewest, most)))
    return [term for term in usable if term in chosen]


def _coverage(terms: Sequence[str], reading: Reading, noun: str) -> Check:
    found = {term: keyword_spans(term, reading.text) for term in terms}
    missing = [term for term, spans in found.items() if not (spans or uses(reading, term, 0).most)]
    grade = coverage_grade(list(found), missing, noun)
    return Check(not missing, grade.evidence, [spans[0] for spans in found.values() if spans], grade.score)


class _KeyPointsArgs(Settings):
    points: _Terms
    source: Text


@register
class KeyPoints(Constraint):
    """Passes when every point is named and no long run of the source is repeated."""

    id = "key_points"
    noun = "key points"
    Args = _KeyPointsArgs
    topic_field = "key_points"

    def draw(self, draw: Draw) -> Json:
        points = _draw_terms(draw, draw.topic.key_points, 2, 4)
        return {"points": points, "source": draw.topic.source} if points and draw.topic.source.strip() else None

    def wordings(self, args: Json) -> Sequence[str]:
        points = listed(map(quoted, args["points"]))
        return [f"{verb} {points} from my text in your own words" for verb in ("cover", "explain")]

    def fine_print(self, args: Json) -> str:
        run = _copied_run(args["source"])
        unit = "words" if run == COPIED_RUN else "characters"
        return f"Name every point as I wrote it, and never repeat {run} or more {unit} in a row from my text."

    def check(self, args: Json, reading: Reading) -> Check:
        covered = _coverage(args["points"], reading, "key points")
        answer, source, run = _tokens(reading.text), _tokens(args["source"]), _copied_run(args["source"])
        bleu = copy_bleu(answer, source)
        score = (covered.score or 0.0) * (1 - bleu)
        evidence = f"{covered.evidence}; COPY-BLEU {bleu:.3f}"
        copied = _first_shared_run(answer, source, run)
        if copied is None:
            return Check(covered.passed, evidence, covered.spans, score)
        start, end = _span_of(copied, reading.text)
        evidence += f"; copied {len(copied)} words in a row, wanted fewer than {run}"
        return Check(False, f"{evidence}: {visible(reading.text)[start:end][:120]!r}", [(start, end)], score)

    def shape(self, args: Json, draft: Draft) -> None:
        draft.include.extend(args["points"])


def _copied_run(source: str) -> int:
    return 2 * COPIED_RUN if 2 * len(_CHARACTER_WORD.findall(source)) > count_words(source) else COPIED_RUN


def _first_shared_run(answer: Sequence[str], source: Sequence[str], size: int) -> range | None:
    """The tokens of the answer's first stretch in which every `size` in a row are also in the source."""
    known = set(ngrams(source, size))
    shared = [gram in known for gram in ngrams(answer, size)]
    if not any(shared):
        return None
    first = shared.index(True)
    last = [*shared, False].index(False, first) - 1
    return range(first, last + size)


def _span_of(tokens: range, text: str) -> Span:
    spans = [match.span() for match in islice(_TOKEN.finditer(visible(text)), tokens.stop)]
    return spans[tokens.start][0], spans[-1][1]


@register
class Phrases(Constraint):
    """Passes when every phrase occurs."""

    id = "phrases"
    noun = "set phrases"
    Args = _Terms
    topic_field = "phrases"
    combines = True

    def draw(self, draw: Draw) -> Json:
        return _draw_terms(draw, draw.topic.phrases, 1, 3) or None

    def wordings(self, args: Json) -> Sequence[str]:
        phrases = f"the {'phrase' if len(args) == 1 else 'phrases'} {listed(map(quoted, args))}"
        return (f"use {phrases}", f"work in {phrases}", f"include {phrases}")

    def fine_print(self, args: Json) -> str:
        return f"{'It' if len(args) == 1 else 'Each one'} must appear word for word, at least once."

    def check(self, args: Json, reading: Reading) -> Check:
        return _coverage(args, reading, "phrases")

    def shape(self, args: Json, draft: Draft) -> None:
        draft.include.extend(args)


class _RevisionArgs(Settings):
    direction: Literal["longer", "shorter"]
    words: Annotated[int, Field(ge=1, le=MAX_NUMBER, strict=True)]


@register
class Revision(Constraint):
    """Passes when the answer is strictly longer, or shorter, than the one that the user asked to have revised.

    That answer's length is fixed in the arguments. Were it taken anew each turn, a standing "shorter" would
    drive every assistant to an empty reply.
    """

    id = "revision"
    noun = "revised length"
    Args = _RevisionArgs
    quotes_reply = True

    def draw(self, draw: Draw) -> Json:
        structure = draw.others.format if draw.others.format in PARSERS else None
        words = count_words(Reading.of(draw.last_answer, structure).text)
        possible = {
            "longer": 0 < words < draw.ranges.words.max,
            "shorter": FEWEST_WORDS_TO_SHORTEN <= words <= MAX_NUMBER,
        }
        directions = [direction for direction, fair in possible.items() if fair]
        return {"direction": draw.rng.choice(directions), "words": words} if directions else None

    def wordings(self, args: Json) -> Sequence[str]:
        answer = f"your {args['words']}-word answer"
        return (f"write a {args['direction']} version of {answer}", f"make {answer} {args['direction']}")

    def fine_print(self, args: Json) -> str:
        return f"That means {_wanted(args)} words, in later replies too."

    def check(self, args: Json, reading: Reading) -> Check:
        relation = "more_than" if args["direction"] == "longer" else "less_than"
        words = length(reading, "word", relation, args["words"])
        return Check(words.allows(relation, args["words"]), f"words: {words}, wanted {_wanted(args)}")

    def shape(self, args: Json, draft: Draft) -> None:
        if args["direction"] == "longer":
            draft.limit("word", at_least=args["words"] + 1)
        else:
            draft.limit("word", at_most=args["words"] - 1)


def _wanted(args: Json) -> str:
    return f"{'more' if args['direction'] == 'longer' else 'fewer'} than {args['words']}"
