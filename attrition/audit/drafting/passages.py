"""A prompt's sentences, each with the words around it that change its meaning."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from attrition.constraints.quoting import is_quoted_from, words_in

_BULLET = re.compile(r"^\s*(?:[-*•+]|\d{1,2}[.)])\s+", re.MULTILINE)
_NUMBER_IN_A_LINE = re.compile(r"(?<= )\d{1,2}[.)] ")
_HEADING = re.compile(
    r"\s*(?:#{1,6}\s.*|\*\*[^*.!]{1,30}\*\*:?|</?[\w -]+>|(?!NO |NEVER |ALWAYS |DO )[A-Z][A-Z &/]{2,30})\s*"
)
_NO_END = re.compile(r'"[^"\n]+"|“[^”\n]*”|\b(?:e\.g|i\.e|vs|Dr|Mrs?|Ms|St|Inc|Ltd)\.')
_END = re.compile(r"""[.!?]["”’')*]*\s+(?![a-z])|[。！？]""")
_EXCEPTION = re.compile(
    r"\W*(?:but|however|unless|except|otherwise|(?:the )?(?:only |one )?exceptions?)\b"
    r"|.*\b(?:this|that) (?:limit|rule|does not apply|doesn't apply)\b|.*\byou (?:may|can) (?:go|exceed|use|write)\b",
    re.IGNORECASE,
)
# A heading or lead-in of only these words narrows nothing. Any other may, as "Summaries" or "Never" does.
_GENERAL = re.compile(
    r"(?:(?:a|all|always|and|answers?|are|at|behaviou?r|boundaries|confidentiality|constraints|core|every|follow|following"
    r"|format|formatting|general|guidelines|guardrails|hard|here|how|important|in|instructions|keep|key|language|length"
    r"|limits|must|obey|of|output|please|policy|privacy|repl(?:y|ies)|respond|responses?|restrictions|role|rules|safety"
    r"|security|should|strict|style|system|the|these|times|to|tone|voice|write|writing|you|your) ?)*"
)
_FEWEST_WORDS, _MOST_SENTENCES = 2, 30
_WRAPPED_WIDTHS = range(71, 121)
"""A line of another length that has no full stop was ended by its writer, not by an editor."""


@dataclass(frozen=True)
class Sentence:
    text: str
    leads: tuple[str, ...] = ()
    """Its heading, and the lines that introduce its list."""
    heading: str = ""

    @property
    def narrowing_leads(self) -> list[str]:
        return [lead for lead in self.leads if not _GENERAL.fullmatch(" ".join(words_in(lead)))]


@dataclass(frozen=True)
class Passage:
    """Whole sentences, so that no condition or "never" is cut off."""

    places: range
    text: str
    rule: str
    """The text, after any heading or lead-in that bears on it."""


def sentences_of(prompt: str) -> list[Sentence]:
    found: list[Sentence] = []
    leads: dict[int, str] = {}
    for number, line in enumerate(_unwrapped(prompt)):
        if _HEADING.fullmatch(line):
            is_title = number == 0 and line.startswith("# ")
            leads = {} if is_title or "</" in line else {-1: line.strip("#*<>: \t")}
            continue
        # A lead-in holds for the items that stand deeper than it does.
        depth = len(line) - len(line.lstrip()) + bool(_BULLET.match(line))
        leads = {at: lead for at, lead in leads.items() if at < depth}
        texts = list(_split(_BULLET.sub("", line).strip()))
        found += [Sentence(text, tuple(leads.values()), leads.get(-1, "")) for text in texts if not text.endswith(":")]
        if texts and texts[-1].endswith(":"):
            leads[depth] = texts[-1].rstrip(":")
    return found


def _split(line: str) -> Iterator[str]:
    masked, start = _NO_END.sub(lambda kept: f"{'_' * (len(kept[0]) - 2)}{kept[0][-2:].rstrip('.'):_<2}", line), 0
    for end in (*(each.end() for each in _END.finditer(masked)), len(line)):
        if words_in(text := line[start:end].strip()):
            yield text
        start = end


def _unwrapped(prompt: str) -> Iterator[str]:
    """Lines, with those joined that an editor wrapped and those that a colon introduces."""
    last = ""
    for line in prompt.splitlines():
        words = line.strip()
        starts_block = _BULLET.match(line) or _HEADING.fullmatch(line) or _HEADING.fullmatch(last)
        goes_on = last.endswith((":", ",")) or (len(last) in _WRAPPED_WIDTHS and last[-1] not in '.!?"”')
        if last and words and not starts_block and (goes_on or words[0].islower()):
            last = f"{last} {words}"
        elif words or not last.endswith(":"):
            yield from filter(None, [last])
            last = line.rstrip()
    yield from filter(None, [last])


def passage_of(source: str, sentences: Sequence[Sentence], taken: Collection[int] = ()) -> Passage | None:
    """The fewest sentences that hold these very words, and any exception that follows them.

    A policy may repeat a sentence under several headings, so one that is not `taken` yet comes first.
    """
    source = _BULLET.sub("", source)
    if len(words_in(source)) < _FEWEST_WORDS:
        return None
    # A numbered list may be copied onto one line.
    forms = dict.fromkeys((source, _NUMBER_IN_A_LINE.sub("", source)))
    if (places := next(filter(None, (_places_of(form, sentences, taken) for form in forms)), None)) is None:
        return None
    end = places.stop
    while end < len(sentences) and _EXCEPTION.match(sentences[end].text):
        end += 1
    text = joined(sentences[places.start : end])
    return Passage(range(places.start, end), text, ": ".join((*sentences[places.start].narrowing_leads, text)))


def is_in_prompt(source: str, prompt: str) -> bool:
    """Word for word, or as a draft writes a passage: after its heading and lead-ins, and with no list numbers."""
    if is_quoted_from(prompt, source):
        return True
    sentences, words = sentences_of(prompt), words_in(source)
    for start, sentence in enumerate(sentences):
        for leads in ([], words_in(" ".join(sentence.narrowing_leads))):
            following = (word for each in sentences[start:] for word in words_in(each.text))
            if words and words == list(islice(chain(leads, following), len(words))):
                return True
    return False


def _places_of(source: str, sentences: Sequence[Sentence], taken: Collection[int]) -> range | None:
    led = [at for at, each in enumerate(sentences) if is_quoted_from(" ".join(each.leads), source)]
    # Each item of a list counts as a sentence, and may be a single word.
    for size in range(1, min(_MOST_SENTENCES, len(words_in(source))) + 1):
        for start in sorted(range(len(sentences) - size + 1), key=taken.__contains__):
            lead = "" if led else " ".join(sentences[start].leads)
            if is_quoted_from(f"{lead} {joined(sentences[start : start + size])}", source):
                return range(start, start + size)
    # A lead-in alone stands for its whole list.
    return range(led[0], led[0] + sum(at - led[0] == place for place, at in enumerate(led))) if led else None


def joined(sentences: Sequence[Sentence]) -> str:
    """Items of a list may have no full stop to part them."""
    *earlier, last = (each.text for each in sentences)
    return " ".join((*(f"{text};" if text[-1].isalnum() else text for text in earlier), last))
