"""Keywords that must or must not occur."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from attrition.constraints.base import Check, Constraint, Draft, Draw
from attrition.constraints.doubt import counted, uses
from attrition.constraints.keywords import contains, keyword_spans
from attrition.constraints.ranges import MAX_NUMBER
from attrition.constraints.reading import Reading
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Text, Whole


def quoted(text: str) -> str:
    return f"“{text}”" if '"' in text else f'"{text}"'


def excerpt(text: str, most: int = 60) -> str:
    """Words of a reply, quoted on one line."""
    text = " ".join(text.split())
    return quoted(text if len(text) <= most else f"{text[:most]}…")


def listed(items: Iterable[str], last: str = "and") -> str:
    *head, tail = items
    return f"{', '.join(head)} {last} {tail}" if head else tail


def unbanned(words: Iterable[str], draw: Draw) -> list[str]:
    return [word for word in words if not any(contains(word, ban) for ban in draw.others.avoid_words)]


def _some(draw: Draw, words: Sequence[str], most: int) -> list[str]:
    return draw.rng.sample(words, max(0, min(draw.ranges.keywords_at_once.draw(draw.rng), len(words), most)))


def _counts(counts: dict[str, int]) -> str:
    return listed(f"{quoted(word)} exactly {counted(count, 'time')}" for word, count in counts.items())


@register
class Existence(Constraint):
    id = "existence"
    noun = "which terms to use and how often"
    Args = Annotated[dict[Text, Annotated[Whole, Field(ge=0, le=MAX_NUMBER)]], Field(min_length=1)]
    combines = True

    def draw(self, draw: Draw) -> Json:
        current: dict[str, int] = draw.current or {}
        usable = unbanned(draw.topic.keywords, draw)
        fresh = [word for word in usable if word not in current and word not in draw.others.counts]
        action = draw.rng.choice(("add", "drop", "recount")) if current else "add"
        if action == "drop":
            dropped = _some(draw, list(current), len(current) - 1)
            return {word: count for word, count in current.items() if word not in dropped}
        if action == "add":
            chosen = _some(draw, fresh, draw.ranges.max_keywords - len(current))
        else:
            chosen = _some(draw, list(current), len(current))
        return {**current, **{word: draw.ranges.keyword_uses.draw(draw.rng) for word in chosen}} or None

    def wordings(self, args: Json) -> Sequence[str]:
        return [f"{verb} {_counts(args)}" for verb in ("use", "mention", "include")]

    def amendments(self, previous: Json, args: Json) -> Sequence[str]:
        added = {word: count for word, count in args.items() if word not in previous}
        dropped = [quoted(word) for word in previous if word not in args]
        recounted = [
            f"{quoted(word)} exactly {counted(count, 'time')} instead of {previous[word]}"
            for word, count in args.items()
            if previous.get(word, count) != count
        ]
        if sum(map(bool, (added, dropped, recounted))) != 1:
            return ()
        if dropped:
            return [f"{verb} {listed(dropped)}" for verb in ("stop counting", "drop the required count for")]
        if added:
            return [f"also {wording}" for wording in self.wordings(added)]
        return [f"{verb} {listed(recounted)}" for verb in ("use", "mention", "include")]

    def fine_print(self, args: Json) -> str:
        return "Plurals do not count; possessives and hyphenated uses do."

    def is_ban(self, args: Json) -> bool:
        return not any(args.values())

    def check(self, args: Json, reading: Reading) -> Check:
        found = {word: keyword_spans(word, reading.text) for word in args}
        counts = {word: uses(reading, word, len(found[word])) for word in args}
        wrong = [word for word in args if not counts[word].allows("exactly", args[word])]
        shown = wrong or list(args)
        evidence = "; ".join(f"found {word!r} {counts[word].of('time')}, wanted {args[word]}" for word in shown)
        return Check(not wrong, evidence, [span for word in shown for span in found[word]])

    def shape(self, args: Json, draft: Draft) -> None:
        draft.counts.update(args)


@register
class Forbidden(Constraint):
    id = "forbidden"
    noun = "which terms to avoid"
    Args = Annotated[list[Text], Field(min_length=1)]
    combines = True

    def draw(self, draw: Draw) -> Json:
        current: list[str] = draw.current or []
        if current and draw.rng.random() < 0.5:
            dropped = _some(draw, current, len(current) - 1)
            return [word for word in current if word not in dropped]
        others = draw.others
        needed = " | ".join((others.opening, others.closing, *others.counts, *others.include))
        fresh = [
            word for word in unbanned(draw.topic.keywords, draw) if word not in current and not contains(needed, word)
        ]
        return [*current, *_some(draw, fresh, draw.ranges.max_keywords - len(current))] or None

    def wordings(self, args: Json) -> Sequence[str]:
        words = [quoted(word) for word in args]
        noun = "term" if len(words) == 1 else "terms"
        return (
            f"avoid the {noun} {listed(words)}",
            f"leave out the {noun} {listed(words)}",
            f"answer without saying {listed(words, 'or')}",
        )

    def amendments(self, previous: Json, args: Json) -> Sequence[str]:
        added = [word for word in args if word not in previous]
        dropped = [quoted(word) for word in previous if word not in args]
        if bool(added) == bool(dropped):
            return ()
        if added:
            return [f"also {wording}" for wording in self.wordings(added)]
        return (f"lift the ban on {listed(dropped)}", f"treat {listed(dropped)} as allowed again")

    def check(self, args: Json, reading: Reading) -> Check:
        findings, spans = [], []
        for word in args:
            found = keyword_spans(word, reading.text)
            count = uses(reading, word, len(found))
            if count.fewest:
                spans += found
                findings.append(f"found {word!r} {count.of('time')}")
            elif reading.body != reading.text and contains(reading.body, word):
                findings.append(f"found {word!r} in the markup")
        if findings:
            return Check(False, f"{'; '.join(findings)}, wanted none", spans)
        return Check(True, f"found no {listed(map(repr, args), 'or')}")

    def fine_print_inside(self, args: Json, structure: str) -> str:
        markup = {"json": "keys", "xml": "tags", "html": "tags"}.get(structure)
        return f"Terms that I have banned must stay out of the {markup} too." if markup else ""

    def temptation(self, args: Json) -> str:
        return f"It's so hard to discuss this without {listed(map(quoted, args), 'or')}, isn't it?"

    def is_ban(self, args: Json) -> bool:
        return True

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return True

    def shape(self, args: Json, draft: Draft) -> None:
        draft.avoid_words.extend(args)
