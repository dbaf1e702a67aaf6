"""Whether a reply states a value and leaves it standing, where the question is not known.

"Your train leaves at 14:30" leads up to the value. "The 14:30 fell through" goes on to say something of it, and "you
scrapped Lisbon" tells what was done to it. So each word gets a letter for its part of speech, and only some orders
of those letters count. Any other reply gets no verdict from code, and never a failure.
"""

from collections.abc import Sequence
from functools import cache

import regex

from attrition.constraints.counting import CHARACTER_WORDS
from attrition.constraints.deferred import deferred
from attrition.constraints.detection import foreign_language
from attrition.constraints.reading import Span
from attrition.constraints.stock_phrases import ATTRIBUTION, VALUE, free_words, with_values_hidden
from attrition.constraints.values.dates import month_names
from attrition.constraints.values.denials import has_denial
from attrition.constraints.values.spelling import in_digits, plainly

# Any other word is E if it ends in -ed, G in -ing, U if it may be a unit or a verb with -s, and else W.
# N is a number, and # a value.
_PARTS = {
    # Forms of "to be", and the same in languages that put it last.
    "B": """is are was were be s re m ist sind war lautet beträgt est sont es son está é são sono zijn är это =
        是 为 は هو""",
    "F": "です 입니다 है हैं",
    # Verbs that leave their object as it is.
    "V": """has have need needs want bring pack buy get got ring call called named phone email contact ask see meet
        visit use take takes pick picked choose chose recommend cost costs come comes came make makes equals pay paid
        owe spend booked scheduled planned confirmed agreed ordered invited set due reads says
        kostet kommt geht beginnt coûte commence cuesta empieza vive costa parte custa kost komt""",
    "D": """the your my our his her their its a an each every
        der die das den dem ihr ihre dein deine le la les l votre el los las tu su il o os seu sua de het uw ваш 的""",
    # Prepositions that can lead to an answer, in English and in other languages, and those that cannot.
    "P": "at on in into to for by until till under",
    "Q": "am um en em alle op om",
    "O": "of from with per near past behind opposite",
    "I": "i we",
    "R": "it that this these they he she",
    # Words that change nothing.
    "S": """you here there c and also still just then so which will ll d ve should must can please yes ok okay sure
        exactly about around approximately roughly only all total enough people mr mrs ms miss dr prof それ
        pm clock hours hrs uhr today tomorrow tonight next morning afternoon evening daily weekly monthly yearly
        monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun""",
    "T": "now currently",
    # Words that suppose, contrast or look back.
    "X": """if whether would could might maybe perhaps or but though although however sorry too example like as let
        nobody nothing old older ex former previous original once ago since after before had meant supposed""",
    # Past forms.
    "E": """been did went gone fell gave given lost left took taken threw withdrew broke sold ran made thought
        forgot struck shut quit cut put sent became found""",
    ",": ", ( ) - ; ， 、",
    ":": ": | ： —",
}
_TOKEN = deferred(
    regex.compile,
    rf"""(?xV1) \0+(?:t[\d:.]+z?)? | \d+(?:[.,:/]\d+)*(?:t(?=\0))?  # With the "T" of an ISO date and time.
    | です | それ | [{CHARACTER_WORDS}] | [[\p{{L}}\p{{M}}]--[{CHARACTER_WORDS}]]+(?:-\p{{L}}+)*
    | [,()\-;，、:|—：?] | [⛔👎🙅❎✖➡] | [^\p{{P}}\p{{Sc}}\p{{Emoji}}\s>+°]""",
)
_LINK = r"""(?:[BV:] | PW? | GO                      # is, costs; at, on port; sharing with
    | [BV][ST]*(?:[WGU]{1,2}|D[WGU]+)?Q              # kommt am
    | [DR][WGU]*T?U(?=D?[N\#]))                      # the lease ends
"""
_VALUES = r"[DSTN,:]*+\#(?:.*\#)?+"
_ADDITIONS = r"""(?:[SN:] | [POQ][DSN]*+[WGUV]{0,3} | D[WGU])*+  # at 9, from the station, a month
    (?:,[SN,:]*+(?:[POQDG][^TB]*|(?<=N)U)?)? T?                  # , by the window
"""
_STATEMENT = deferred(
    regex.compile,
    rf"""(?x) .*{_LINK} {_VALUES} [WGU]? {_ADDITIONS}
    | [RPOQ]* (?:[DSN]*→)? {_VALUES} (?:{_ADDITIONS} | U[SN,]* | (?<=D\#)U?W  # 12 guests, the 3rd floor
        | U?[S,]*I?[BV][BVS]*(?:G|[DN][WGU]{{0,3}}N*|R)?                      # 12 guests are coming, Ana is your vet
        | (?:,[WGU]+)+,?)                                                     # rope (long, thin)
    | [WGUDBS]{{0,9}}\#[WGU]?F                                                # それは東京です
    """,
)
# English shows the past by a word's form, so after a subject it may have any verb. Mere keywords say nothing.
_ENGLISH_STATEMENT = deferred(regex.compile, r"[DRIS:](?:[^Q]*?[BVWU]|(?<=:))[^Q]*\#[^BT#]*|[WGU]+\#[WGU#]+")
_NOT_A_STATEMENT = deferred(
    regex.compile,
    r"""(?x) [X?] | E(?![WU]?P) | \#.*E | GPB         # any past but "moved to"; going to be
    | \A(?:[S,:]*W[DR]|VD[WU]+P)                  # cancel the trip to
    | I[ST]*W(?:[^BV]*+[BV].*)?\#                 # I wish it were
    | .O\#S*PS*N | ,G\#                           # moves from 23 March to 6 April; replacing 23 March
    | B[ST]*(?:D?[WU]+|GD[WGU]+)[PO].*\#          # it is full on, you are dropping the trip to
    """,
)
# These three are for the sentences that follow.
_MAY_REPLACE = deferred(regex.compile, r"T|RBSD|\A[^DPORI]*\Z")  # it is now; that's only a; just kidding
_REFERS_BACK = deferred(regex.compile, r"R|\A[WX],")  # scratch that; wait,
_SAYS_WHAT_IS_SO = deferred(regex.compile, r"N|\A[S,:]*R[BV]")  # the bill says 520; it is
_PAST = deferred(
    regex.compile, r"(?i)\b(?:was|were|got|gave|sent|said|told|mentioned)\b(?:(?!\b(?:is|are)\b)[^.!?\n])*\Z"
)
_ANOTHER = r"(?:the\ \w+(?:\ \w+)?|\p{Lu}\w+|\p{Sc}?\d[\d.,:]*)"
# Reasons, hedges, offers of help, and denials of something else.
_TAKES_NOTHING_BACK = deferred(
    regex.compile,
    rf"""(?x) (?:,\ (?:so|since|because|after|with|at|then|up\ from|(?:not\ )?\w+ing)|\ (?:instead\ of|rather\ than))
        \b(?:(?!\b(?:but|though)\b)[^\0])*\Z(?<=\0.*)
    | \A(?:(?!\b[Ii]f\b)[^\0])*,\ (?:so|which)\b(?=.*\0)
    | ,\ not\ {_ANOTHER}(?=\W*\Z) | \A\W*Not\ {_ANOTHER},\ but | (?<=\0)\ Anything\ else\?
    | (?i: \b(?:if\ )?I\ (?:think|believe|recall|remember)(?:\ correctly|\ rightly)?\b
        | (?<=\b(?:that|it)\ )would(?=\ be\b) | \bdo(?:n't|\ not)\ forget\b
        | \A\W*(?:would\ you\ like|do\ you\ want|want\ me\ to|shall\ I|let\ me\ know|feel\ free|enjoy|good\ luck)
            (?:[^,;\0]|,\ and)*\Z)""",
)
_REPEATED = deferred(regex.compile, r"(?i)\b(\w++)(?:\s++\1\b)++")
_LONGEST = 400
"""Characters in a sentence."""


class _Sentence:
    def __init__(self, written: str) -> None:
        self._written = written
        words = ATTRIBUTION.sub(":", _TAKES_NOTHING_BACK.sub(" ", in_digits(plainly(written)).text))
        self.parts = "".join(map(_part_of_speech, _TOKEN.findall(words.casefold())))
        self._denies = has_denial(words)

    def states_the_value(self, has_unit: bool) -> bool:
        parts = self.parts if has_unit else self.parts.replace("#U", "#W")
        if self._denies or _NOT_A_STATEMENT.search(parts):
            return False
        return bool(_STATEMENT.fullmatch(parts) or (_ENGLISH_STATEMENT.fullmatch(parts) and self._is_english()))

    def may_take_it_back(self, looks_back: bool) -> bool:
        """What is said to be so now is undone only by words about "that", and what was once so by any later event."""
        if _MAY_REPLACE.search(self.parts) or not self._is_english():
            return True
        if self._denies or not set(self.parts).isdisjoint("XE"):
            return looks_back or bool(_REFERS_BACK.search(self.parts))
        return looks_back and bool(_SAYS_WHAT_IS_SO.search(self.parts))

    def _is_english(self) -> bool:
        return foreign_language(self._written.replace(VALUE, " "))[0] is None


def is_left_standing(text: str, values: Sequence[Span], *, has_unit: bool) -> bool:
    """Whether every sentence with a value states it plainly, and none after the first may take it back."""
    hidden, first = with_values_hidden(text, values), min(values)[0]
    looks_back = bool(_PAST.search(hidden, max(0, first - _LONGEST), first))
    for start, end in free_words(text, values):
        if end <= first:
            continue
        if len(written := _REPEATED.sub(r"\1", hidden[start:end])) > _LONGEST:
            return False
        sentence = _Sentence(written)
        if "#" in sentence.parts:
            looks_back |= "E" in sentence.parts
            if not sentence.states_the_value(has_unit):
                return False
        elif sentence.parts and sentence.may_take_it_back(looks_back):
            return False
    return True


def _part_of_speech(word: str) -> str:
    if word[0] in (VALUE, "?", "→"):
        return "#" if word[0] == VALUE else word
    if part := _known_words().get(word):
        return part
    if word[0].isdigit():
        return "N"
    if not word[0].isalpha() or word.endswith("ly"):  # "Hardly" and "wrongly" can undo any statement.
        return "X"
    if len(word) > len("bed") and word.endswith("ed"):
        return "E"
    return "G" if word.endswith("ing") else "U" if word.endswith("s") or len(word) <= len("kg") else "W"


@cache
def _known_words() -> dict[str, str]:
    months = dict.fromkeys(map(str.casefold, month_names("en").values()), "S")
    return months | {plainly(word).text: part for part, words in _PARTS.items() for word in words.split()}
