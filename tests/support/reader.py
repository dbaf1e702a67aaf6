"""Works out every stack from the user's messages alone. It shares no code or data with the templates."""

import re

TERMS = r'"[^"]+"(?:(?:, | and | or )"[^"]+")*'
COUNT = r'"[^"]+" exactly \d+ times?(?: instead of \d+)?'
EDGE = r"(start your answer|begin|open the reply|end your answer|finish|close the reply) with "
AGES = {"child": "child", "young": "youth", "adult": "adult", "senior": "senior"}
RELATIONS = {"fewer than": "less_than", "under": "less_than", "exactly": "exactly"}


def _edge(match):
    return "startwith" if match[1].split()[0] in ("start", "begin", "open") else "endwith"


def _terms(text):
    return re.findall(r'"([^"]+)"', text)


def _counts(text):
    return {word: int(count) for word, count in re.findall(r'"([^"]+)" exactly (\d+)', text)}


def _length(match):
    mode = "characters" if match[3] == "character" else match[3]
    return "length", {"mode": mode, "relation": RELATIONS.get(match[1], "more_than"), "number": int(match[2])}


REQUESTS = {
    EDGE + r'the letter "(.)"': lambda m: (_edge(m), {"mode": "letter", "value": m[2]}),
    EDGE + r'the (?:word|phrase) "([^"]+)"': lambda m: (_edge(m), {"mode": "keyword", "value": m[2]}),
    EDGE + r"the emoji (.)": lambda m: (_edge(m), {"mode": "emoji", "value": m[2]}),
    EDGE + r"a quotation between (.) and (.)": lambda m: (_edge(m), {"mode": "quotation", "left": m[2], "right": m[3]}),
    r"(?:in valid|(?:reply|answer) as) (JSON|XML|HTML|CSV|Markdown)": lambda m: ("format", {"mode": m[1].lower()}),
    r"exactly (\d+) bullet": lambda m: ("countableItems", {"num": int(m[1])}),
    r"(fewer than|under|more than|longer than|exactly) (\d+) (word|character|paragraph|sentence)": _length,
    rf"(?:use|mention|include) {COUNT}(?:(?:, | and ){COUNT})*": lambda m: ("existence", _counts(m[0])),
    rf"(?:stop counting|required count for) {TERMS}": lambda m: ("existence", dict.fromkeys(_terms(m[0]))),
    rf"(?:(?:avoid|leave out) the terms?|without saying) {TERMS}": lambda m: ("forbidden", _terms(m[0])),
    rf"lift the ban on {TERMS}|treat {TERMS} as allowed": lambda m: ("allowed", _terms(m[0])),
    r"(?:everything in|only|every letter in) (upper|lower).case": lambda m: ("case", {"mode": f"all_{m[1]}"}),
    r"(\d+)% of the letters[^.?]*? 3 percentage points": lambda m: ("case", {"mode": "min_upper", "min": int(m[1])}),
    r'mark "([^"]+)" somewhere': lambda m: ("punctuation", {"mode": "must_include", "value": m[1]}),
    r'(?:avoid all|without any|leave out all) [a-z ]+\("(.)"\)': lambda m: (
        "punctuation",
        {"mode": "must_not_include", "value": m[1]},
    ),
    r"(?:the tone|sound|clearly) (happy|sad|neutral|angry|excited|frustrated)": lambda m: (
        "emotion",
        {"emotion": m[1]},
    ),
    r"an? (child|young|adult|senior)(?: person)? aged": lambda m: ("reader_age", {"reader_age": AGES[m[1]]}),
    r"(formal|informal) language|(active voice|passive voice)": lambda m: ("style", {"style": m[1] or m[2]}),
}
NEW_TOPIC = re.compile(r"new (?:topic|subject)", re.IGNORECASE)
RETURN = re.compile(r"(?:back|return|returning) to (the .+?)(?: for a sec|,|\.(?: |$)|\?)", re.IGNORECASE)
WITHDRAWN = re.compile(r"asked you to|my request to")


def requests_in(message):
    found = [
        (match.start(), read(match)) for pattern, read in REQUESTS.items() for match in re.finditer(pattern, message)
    ]
    return [request for _, request in sorted(found, key=lambda entry: entry[0])]


class Reader:
    """`is_about(name, opening)` stands for a reader's understanding that a name such as "the trip" fits a question."""

    def __init__(self, is_about):
        self._is_about = is_about
        self._topics = []
        self.stack = None

    def read(self, message):
        if self.stack is None or NEW_TOPIC.search(message[:70]):
            self._topics.append((message, {}))
            self.stack = self._topics[-1][1]
        elif back := RETURN.search(message[:120]):
            (self.stack,) = [stack for opening, stack in self._topics if self._is_about(back[1], opening)]
        requests = requests_in(message)
        if WITHDRAWN.search(message):
            group, args = requests.pop(0)
            assert self.stack.pop(group) == args, "the message misquotes the rule that it withdraws"
        assert len(requests) <= 1, "the message asks for more than one change"
        for group, args in requests:
            self._apply(group, args)
        return dict(self.stack)

    def _apply(self, group, args):
        if group == "existence":
            args = {word: count for word, count in {**self.stack.get(group, {}), **args}.items() if count}
        elif group == "forbidden":
            args = [*self.stack.get(group, ()), *args]
        elif group == "allowed":
            group, args = "forbidden", [word for word in self.stack["forbidden"] if word not in args]
        else:
            assert group not in self.stack, "the message replaces a rule without naming it"
        self.stack[group] = args
