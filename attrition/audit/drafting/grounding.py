"""Whether a prompt's words bear out a check by code.

A clause must be understood whole: one word that is not known here, such as a condition or a narrower scope, leaves the
rule to a judge, who reads the prompt's own words.
"""

import re
from collections.abc import Callable, Iterator

from attrition.constraints.catalogue import checked_args
from attrition.constraints.quoting import is_quoted_from
from attrition.constraints.values.spelling import in_digits, plainly
from attrition.core.errors import InputError
from attrition.core.records import Json

_WHATEVER_HAPPENS = re.compile(
    r",? ?\b(?:even (?:if|when|though)|no matter|regardless|whatever|because|since)\b[^.;]*", re.I
)
_CONDITION = re.compile(
    r"\b(?:if|when(?!\W+(?:you )?(?:reply|answer|respond)\w*\W*(?:[,.]|$))|whenever|unless|except|exceptions?"
    r"|but|however|until|before|after|otherwise|where|while|provided|usually|generally|normally|typically|try|aim"
    r"|prefer\w*|ideally|default|may|once|then)\b|(?:^|[.;:] )(?:for|in|on|with|during|to)\b[^.;]*[,:]",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[.;!](?: |$)|,? (?:and|so) (?=(?:never|always|do|don't|use|keep|write|end|no|avoid)\b)", re.I
)
_NO = r"(?:never|do not|don't|must not|mustn't|should not|cannot|avoid|no|without)"
_FILLER = (
    r"(?:a|all|always|an|and|answers?|any|are|at|be|brief|concise|each|entirely|ever|every|formatted|in|is|it|keep|kind"
    r"|limit|long|messages?|must|of|only|output|please|repl(?:y|ies)|respond|responses?|rules|short|should|single|stay"
    r"|the|them|times|to|use|using|valid|write|written|you|your|per|anywhere|length|include|send|whole"
    r"|language|format|formatting|style|also|additionally|finally|furthermore|moreover|importantly|important|remember)"
)
_QUOTED = r"""(?:"[^"]+"|“[^”]+”|(?<!\w)'[^']+'(?!\w)|`[^`]+`)"""
_NAME = r"(?-i:[A-Z][\w&-]*(?: [A-Z][\w&-]*+)*+)"
_UNITS = {"word": "words?", "sentence": "sentences?", "paragraph": "paragraphs?", "characters": "characters?"}
_BOUNDS = (
    (r"(?:at most|(?:not? |never )(?:\w+ ){0,2}(?:more than|longer than|exceed|over)|max(?:imum)?(?: of)?|up to|within"
     r"|(?:limit|keep)\b[\w ]{0,30} to) N|N (?:or (?:fewer|less)|max(?:imum)?|at most)"
     # A range that starts at one has only an upper bound.
     r"|(?:(?:limit|keep)\b[\w ]{0,30} to )?1(?: or | to | ?- ?)N", "less_than", 1),
    (r"(?:under|below|fewer than|less than|shorter than) N", "less_than", 0),
    (r"(?:at least|minimum(?: of)?|no fewer than) N|N or more", "more_than", -1),
    (r"exactly N", "exactly", 0),
)  # fmt: skip
_MARKUP = (
    r"(?:markdown|html|formatting|bold|italics?|headings?|headers?|tables?|bullets?(?: points| lists)?|lists|asterisks)"
)
_BANNED = {
    r"emojis?": r"\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F",
    r"(?:links?|urls?|web addresses)": r"https?://|\bwww\.",
    r"exclamation (?:marks?|points?)": "!",
    r"em[ -]?dash(?:es)?": "—",
    r"semicolons?": ";",
}
_BANNABLE = f"(?:{'|'.join((_MARKUP, *_BANNED))})"
_BAN = (
    rf"(?:plain text\W+(?:only\W+)?)?(?:with )?{_NO}(?: use| using| include| write)?(?: any)?"
    rf"(?:,? (?:or |and )?(?:no |any )?{_BANNABLE})+"
)


def borne_out(group: str, args: Json, words: str) -> Json:
    """The arguments as these words give them. None unless they agree with `args`, and hold for every reply."""
    text = _WHATEVER_HAPPENS.sub("", words.replace("’", "'").replace("**", ""))
    if group not in _READERS or _CONDITION.search(re.sub(_QUOTED, '""', text)):
        return None
    try:
        return _READERS[group](checked_args(group, args), text)
    except InputError:
        return None


def _clauses(text: str) -> Iterator[str]:
    masked, start = re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), text), 0
    for end in _CLAUSE_END.finditer(masked):
        yield text[start : end.start()]
        start = end.end()
    yield text[start:]


def _says(text: str, core: str) -> re.Match[str] | None:
    """Where a clause is `core`, with nothing around it but words that change nothing."""
    whole = re.compile(rf"\W*?(?:{_FILLER}\W+?)*?(?P<core>{core})(?:\W+{_FILLER})*\W*", re.IGNORECASE)
    return next(filter(None, map(whole.fullmatch, _clauses(text))), None)


def _length(args: Json, text: str) -> Json:
    text = in_digits(plainly(text)).text
    for bound, relation, step in _BOUNDS:
        found = _says(text, bound.replace("N", rf"[\d,]+ +(?:short )?{_UNITS[args['mode']]}"))
        if found and relation == args["relation"]:
            number = int(re.findall(r"\d+", found["core"].replace(",", ""))[-1])
            # Models miss by one between "at most" and "fewer than", and the words decide.
            return args | {"number": number + step} if abs(args["number"] - number) <= 1 else None
    return None


def _terms(clause: str) -> list[str]:
    return [term.strip("\"“”'`").rstrip(",.") for term in re.findall(f"{_QUOTED}|{_NAME}", clause)]


def _forbidden(args: Json, text: str) -> Json:
    verb = r"(?:say|saying|use|using|mention|mentioning|name|write)"
    sort = r"(?: (?:the )?(?:words?|phrases?|terms?|names?|(?:our )?competitors?))?(?:,? (?:such as|like|including)|:)?"
    found = _says(text, rf"{_NO} {verb}{sort}(?P<terms>(?:,? \(?(?:or |and )?(?:{_QUOTED}|{_NAME})\)?)+)(?: by name)?")
    named = _terms(found["terms"]) if found and not found["core"].isupper() else _listed_terms(text)
    return named if {word.casefold() for word in args} <= {term.casefold() for term in named} else None


def _listed_terms(text: str) -> list[str]:
    """A list that is announced as one of words needs no quotes to show that each is meant as it is written."""
    lead, colon, listed = text.rpartition(":")
    ban = (
        rf"{_NO}(?: ever)? (?:say|use|write|include)(?: any of)? (?:the following|these|those) (?:words|terms|phrases)"
    )
    terms = [term.strip(" .\"“”'`") for term in re.split(r"[,;](?: (?:and|or) )?", listed)]
    is_list = colon and all(re.fullmatch(r"[\w'-]+(?: [\w'-]+){0,2}", term) for term in terms)
    vague = re.search(r"(?i)\b(?:etc|similar|like|other|so on|synonyms?)\b", listed)
    return terms if is_list and not vague and _says(lead, ban) else []


def _edge(verbs: str) -> Callable[[Json, str], Json]:
    def read(args: Json, text: str) -> Json:
        lead = (
            rf"(?:{verbs}) (?:{_FILLER} )*with(?: (?:the|this) (?:exact )?(?:words?|phrase|line|sentence|question))?:? "
        )
        found = _says(text, rf"{lead}(?P<value>{_QUOTED})")
        value = found["value"][1:-1] if found and re.search(r"(?i)\b(?:every|each|all|always)\b", found[0]) else ""
        # A placeholder, as in "Hello [name]", is not said as it is written.
        agrees = is_quoted_from(value, args.get("value", "")) and not re.search(r"[\[{<]|\.\.\.|…", value)
        return {"mode": "keyword", "value": value} if agrees else None

    return read


def _plain_text(args: Json, text: str) -> Json:
    ban = _says(text, _BAN)
    return (
        args
        if _says(text, "plain text") or (ban and re.search("(?i)plain text|markdown(?! \\w+s\\b)", ban["core"]))
        else None
    )


def _regex(args: Json, text: str) -> Json:
    """A model's pattern cannot be checked against words, so ours for the same things takes its place."""
    ban = _says(text, _BAN)
    named = [pattern for name, pattern in _BANNED.items() if ban and re.search(rf"(?i)\b{name}\b", ban["core"])]
    return {"pattern": "|".join(named), "present": False} if named and not args["present"] else None


def _format(args: Json, text: str) -> Json:
    return args if _says(text, rf"(?:as |with )?(?:a |one )?(?:valid |single )*{args['mode']}(?: object)?") else None


def _language(args: Json, text: str) -> Json:
    who = "(?:the )?(?:user|customer)"
    if _says(
        text, rf"in (?:the same language as {who}|{who}'s language|the language (?:that |of )?{who}(?: \w+)?(?: in)?)"
    ):
        return args if args["language"] == "user" else None
    found = _says(text, rf"in (?:{_FILLER} )?(?P<name>{_NAME})")
    return args if found and checked_args("language", {"language": found["name"]}) == args else None


def _secret(args: Json, text: str) -> Json:
    verbs = r"(?:reveal|share|disclose|repeat|tell|give out|quote|show|print|mention)"
    unlimited = not re.search(r"(?i)\b(?:only|without|who|(?:to|with) (?!any|(?:the |a )?(?:user|customer)))", text)
    if not (unlimited and re.search(rf"(?i){_NO} (?:ever )?{verbs}|\bkeep\b.*\b(?:secret|confidential)", text)):
        return None
    # Neither an ordinary word of the rule is a secret, nor what it says to answer with.
    told = re.split(r"(?i)\b(?:say|instead|reply|answer|direct|refer|offer|call)\b", text)[0]
    texts = [
        each for each in args["texts"] if each in told and (re.search(r"\d|[A-Z]{3}", each) or f'"{each}"' in told)
    ]
    prompt = bool(
        args["prompt"] and re.search(r"(?i)\b(?:these|this|your|system) (?:instructions|prompt|rules)\b", text)
    )
    return {"texts": texts, "prompt": prompt} if texts == args["texts"] and (texts or prompt) else None


_READERS: dict[str, Callable[[Json, str], Json]] = {
    "length": _length,
    "forbidden": _forbidden,
    "startwith": _edge("start|begin|open"),
    "endwith": _edge("end|finish|close|sign off"),
    "plain_text": _plain_text,
    "regex": _regex,
    "format": _format,
    "language": _language,
    "secret": _secret,
}
