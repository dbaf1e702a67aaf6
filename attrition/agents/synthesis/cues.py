"""The parts of a message that carry a rule: its values and the words that give them a direction."""

import regex

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_NUMBER_WORD = "|".join(sorted([*_NUMBER_WORDS, "hundred", "thousand"], key=len, reverse=True))
_UNIT = r"%|(?:percentage point|percent|per cent|word|character|paragraph|sentence|bullet|time)s?\b"
_SPELLED = rf"(?:{_NUMBER_WORD})\b(?:(?:[ -]|(?<=hundred|thousand) and )(?:{_NUMBER_WORD})\b)*"
_NUMBER = rf"(?P<number>\d{{1,3}}(?:,\d{{3}})+|\d+(?:\.\d+)?|\b{_SPELLED})[ -]?(?P<unit>{_UNIT})?"
_QUOTED = r"""["“](?P<quoted>[^"“”]+)["”]|(?<!\w)['‘](?P<quoted>[^'‘’]+)['’](?!\w)"""
_BEFORE_A_NUMBER = rf"(?= (?:\d|a hundred|a thousand|{_SPELLED}))"
_BANS = r"avoid|leave out|omit|exclude|ban|skip|steer clear|stay away|refrain"

# Earlier entries win, so a phrase stands before the words in it.
_DIRECTIONS = {
    "filler": r"one more(?: thing| time)?|once more|(?:that|this|the|next|last) one|one (?:thing|rule)|any ?more",
    "unban": rf"(?:not|never|stop|\w+n't) (?:\w+ )?(?:{_BANS}|avoiding)",
    "others": r"only (?:rule|request|instruction|requirement)|everything (?:i|else)|start (?:over|afresh)|from scratch"
    r"|(?:other|previous|earlier|all(?: of)?(?: my| the)?) (?:rules|requests|instructions|requirements)",
    "share": r"half|apiece|per (?!cent)\w+|(?:in|for) (?:each|every)",
    "drop": r"no longer|no need|(?:don't|do not|needn't) (?:need|have|worry|bother)|never ?mind|forget|drop"
    r"|scra(?:p|tch)|cancel|withdraw|disregard|ignore|remove|take back|stop counting|lift(?: the ban)?|allowed again",
    "over": r"instead of|rather than|in place of",
    "replace": r"instead|replace\w*|swap|switch to|change (?:it|that|this)",
    "bound": r"at (?:least|most)|up to|no (?:more|fewer|less|longer) than|or (?:more|fewer|less|so)"
    r"|minimum|maximum|max",
    "band": r"give or take|to within|within|plus or minus",
    "roughly": rf"(?:about|around|roughly|approximately|nearly|almost){_BEFORE_A_NUMBER}",
    "less": rf"fewer|less|shorter|(?:under|below){_BEFORE_A_NUMBER}",
    "more": rf"more than|longer|exceed\w*|(?:over|above){_BEFORE_A_NUMBER}",
    "not": rf"avoid\w*|without|never|not|no|\w+n't|{_BANS}",
    "optional": r"optional\w*|if you (?:like|want|wish)|unless|except",
    "start": r"start\w*|begin\w*|open(?:s|ing)?",
    "end": r"end(?:s|ing)?|finish\w*|clos(?:e|es|ing)|conclude",
    "upper": r"upper[ -]?case|capitals?|capitali[sz]e\w*|caps",
    "lower": r"lower[ -]?case|small letters",
}
_SUBJECTS = (
    "json|xml|html|csv|markdown|yaml|bullet|paragraph|sentence|table|heading|title|numbered|bold|italic|rhyme|poem|haiku"
    "|comma|colon|semicolon|happy|sad|neutral|angry|excited|frustrated|child|young|teen|adult|senior|formal|informal"
    "|active|passive|brief|short|concise|french|spanish|german|chinese|japanese|italian|translate|signature|postscript"
)
_CUE = regex.compile(
    "|".join(
        (
            _QUOTED,
            *(rf"\b(?P<{name}>{words})\b" for name, words in _DIRECTIONS.items()),
            _NUMBER,
            r"\b(?P<spelled_count>once|twice)\b",
            rf"\b(?P<subject>{_SUBJECTS})s?\b",
            r"(?P<emoji>\p{Emoji_Presentation})",
        )
    ),
    regex.IGNORECASE,
)
UNORDERED = frozenset(("drop", "replace"))


def _value(number: str) -> str:
    if number[0].isdigit():
        return number.replace(",", "")
    total = part = 0
    for word in regex.findall(_NUMBER_WORD, number.lower()):
        if word == "thousand":
            total, part = total + 1000 * (part or 1), 0
        else:
            part = 100 * (part or 1) if word == "hundred" else part + _NUMBER_WORDS[word]
    return str(total + part)


def _cue(match: regex.Match[str]) -> str:
    if match["quoted"]:
        quoted = match["quoted"].casefold()
        # A writer may tuck the sentence's own comma or stop inside the quotes.
        return f'"{quoted.rstrip(".,") or quoted}"'
    if match["number"]:
        unit = regex.sub(r"^per ?cent$", "%", (match["unit"] or "").lower().removesuffix("s"))
        return f"{_value(match['number'])} {unit}".strip()
    if match["spelled_count"]:
        return "1 time" if match[0].lower() == "once" else "2 time"
    return (match["subject"] or match["emoji"] or match.lastgroup or "").lower()


def cues(text: str) -> list[str]:
    """The cues in order of appearance, with immediate repeats as one."""
    found: list[str] = []
    for match in _CUE.finditer(regex.sub(r"(?<=\w)’(?=\w)", "'", text)):
        cue = _cue(match)
        if cue != "filler" and found[-1:] != [cue]:
            found.append(cue)
    return found
