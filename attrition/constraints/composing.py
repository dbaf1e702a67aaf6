"""Writing filler text to a `Draft`. It aims to fit; the checkers decide whether it did."""

import csv
import io
import json
from collections.abc import Iterator
from html import escape

from attrition.constraints.base import Draft
from attrition.constraints.counting import count_sentences, count_words, has_text
from attrition.constraints.keywords import contains, keyword_spans

CSV_CELLS = 4
_LETTERS_FOR_ANY_SHARE = 20


def compositions(draft: Draft) -> Iterator[str]:
    """A roomy attempt, then a tight one for short limits."""
    for fillers, roomy in ((("text", "filler", "lorem", "sum"), True), (("z", "q", "k", "o"), False)):
        words = ("at", "on", "in", "for") if draft._stock_filler else fillers
        filler = _free_word(draft, ("0", "7", "4") if draft._neutral_filler else words)
        text = _Composer(draft, filler, roomy).text()
        for edit in draft.edits:
            text = edit(text)
        yield _wrapped(text, draft)


def _free_word(draft: Draft, words: tuple[str, ...]) -> str:
    """A word that no rule counts or bans."""
    taken = " ".join((*draft.avoid_words, *draft.counts))
    free = (word for word in words if not contains(taken, word) and not any(mark in word for mark in draft.avoid_marks))
    return next(free, words[0])


class _Composer:
    """Lays the text out as lines: the first holds all that is required, and the rest make up the counts."""

    def __init__(self, draft: Draft, filler: str, roomy: bool) -> None:
        self.draft, self.filler, self.roomy = draft, filler, roomy
        self.stop = next((mark for mark in ".!?。" if mark not in draft.avoid_marks), "")
        self.bullet = next((mark for mark in "-*+•" if mark not in draft.avoid_marks), "-")
        # A mark that ends a sentence goes last, where it changes no count.
        self.final_marks = [mark for mark in draft.include if not has_text(mark) and count_sentences(f"a{mark} b") > 1]
        self.first_bullet = int(bool(draft.bullets and draft.opening and (roomy or not draft.opening[0].isalnum())))
        self.lines, self.sentences, self.paragraphs = self._counts()
        self.required = self._required_words()

    def _counts(self) -> tuple[int, int, int]:
        draft = self.draft
        fewest_paragraphs, most_paragraphs = draft.bounds("paragraph")
        fewest_sentences, most_sentences = draft.bounds("sentence")
        lines = max(1, fewest_sentences, fewest_paragraphs, (draft.bullets or 0) + self.first_bullet)
        natural = {"csv": CSV_CELLS, "html": lines if self.roomy and draft.bullets else 1}.get(draft.format or "", 1)
        paragraphs = max(1, fewest_paragraphs, min(natural, most_paragraphs, most_sentences))
        lines = max(lines, paragraphs)
        sentences = min(lines, most_sentences) if self.roomy else max(fewest_sentences, paragraphs)
        return lines, sentences, paragraphs

    def _required_words(self) -> list[str]:
        draft = self.draft
        words = [item for item in draft.include if item not in self.final_marks]
        # Longest first, because a phrase may hold a shorter keyword.
        for keyword in sorted(draft.counts, key=len, reverse=True):
            present = len(keyword_spans(keyword, " | ".join((draft.opening, *words, draft.closing))))
            words += [keyword] * (draft.counts[keyword] - present)
        if self.roomy:
            words = [word for required in words for word in (self.filler, required)] + [self.filler]
        if draft.capitals_percent not in (None, 0, 100):
            missing = _LETTERS_FOR_ANY_SHARE - sum(map(str.isalpha, "".join(words)))
            words += [self.filler] * -(-missing // len(self.filler))
        return words

    def text(self) -> str:
        padding: list[str] = []
        text = self._laid_out(padding)
        if (missing := self.draft.bounds("word")[0] - count_words(text)) > 0:
            padding += [self.filler] * missing
            text = self._laid_out(padding)
        if (missing := self.draft.bounds("characters")[0] - len(text)) > 0:
            run = (f"{self.filler} " * missing)[: missing - 1]
            text = self._laid_out([*padding, run[:-1] + self.filler[0] if run.endswith(" ") else run])
        return text

    def _laid_out(self, padding: list[str]) -> str:
        draft, last = self.draft, self.lines - 1
        head = [word for word in (draft.opening, *self.required) if word]
        if not any(map(has_text, head)):
            head.append(self.filler)
        lines = [head[:1] + padding + head[1:]] + [[self.filler] for _ in range(last)]
        if draft.closing:
            lines[last].append(draft.closing)
        bullets = range(self.first_bullet, self.first_bullet + (draft.bullets or 0))
        parts = []
        for index, words in enumerate(lines):
            bullet = f"{self.bullet} " if index in bullets else ""
            parts.append(bullet + " ".join(words))
            if index < last:
                parts.append(self.stop if index < self.sentences - 1 else "")
                on_own_line = index in bullets or index + 1 in bullets
                parts.append("\n\n" if index < self.paragraphs - 1 else "\n" if on_own_line else " ")
        return _cased("".join((*parts, *self.final_marks, draft.closing_mark)), draft.capitals_percent)


def _cased(text: str, percent: int | None) -> str:
    if percent is None:
        return text
    if percent == 100:
        return text.upper()
    text = text.lower()
    if percent == 0:
        return text
    letters = [index for index, character in enumerate(text) if character.islower()]
    capitals = round(len(letters) * percent / 100)
    cut = letters[capitals] if capitals < len(letters) else len(text)
    return text[:cut].upper() + text[cut:]


def _wrapped(text: str, draft: Draft) -> str:
    blocks = text.split("\n\n")
    if draft.format == "json":
        return json.dumps({_free_word(draft, ("answer", "reply", "a")): blocks}, ensure_ascii=False)
    if draft.format == "xml":
        root = _free_word(draft, ("answer", "reply", "a"))
        return f"<{root}>{''.join(f'<p>{escape(block, quote=False)}</p>' for block in blocks)}</{root}>"
    if draft.format == "html":
        return "".join(map(_html_block, blocks))
    if draft.format == "csv":
        cells = [*blocks[: CSV_CELLS - 1], "\n\n".join(blocks[CSV_CELLS - 1 :])]
        cells += [""] * (CSV_CELLS - len(cells))
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows((cells[:2], cells[2:]))
        return out.getvalue().strip()
    return text


def _html_block(block: str) -> str:
    block = escape(block, quote=False)
    if "\n" in block:
        return f"<pre>{block}</pre>"
    return f"<ul><li>{block[2:]}</li></ul>" if block.startswith("- ") else f"<p>{block}</p>"
