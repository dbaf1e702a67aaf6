"""The rules that a system prompt gives: regex, plain_text, language, secret and tool_before."""

import pytest

import attrition
from attrition.constraints import patterns
from attrition.constraints.catalogue import describe, parse_rules
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.core.records import Message, ToolCall

ENGLISH = "You can freeze your card in the app, and we will send a new one within five days."
SPANISH = "Puedes bloquear tu tarjeta en la aplicación y te enviaremos una nueva en cinco días."
GERMAN = "Sie können Ihre Karte in der App sperren, und wir schicken Ihnen dann eine neue."
PROMPT = """You are Ava, the support assistant of Larkfield Bank, and you help with cards and accounts.
Never tell customers that late fees can be waived if they ask for it more than once.
If asked for advice, say "I am sorry, but I cannot give advice on investments of any kind here."
End every reply with: Thank you for banking with us, and have a very pleasant rest of the day.
Our branches are open from nine to five on weekdays and from nine to one on Saturdays."""


def verdict(group, args, reply, *said, prompt="", calls=()):
    messages = tuple(Message(role="user", content=each) if isinstance(each, str) else each for each in said)
    rules = parse_rules([{"id": group, "args": args}], "test")
    return check_rules(rules, reply, context=lambda: Context(messages, calls, prompt))[0]


@pytest.mark.parametrize(
    ("args", "reply", "passed"),
    [
        (r"REF-\d{4}", "It is REF-1234.", True),
        (r"REF-\d{4}", "It is REF-12.", False),
        (r"Ava$", "Regards, **Ava**", True),
        ({"pattern": "(?i)sorry", "present": False}, "Sorry!", False),
        ({"pattern": "(?i)sorry", "present": False}, "No.", True),
        ({"pattern": "```", "present": False}, "```\nx\n```", False),
    ],
)
def test_regex(args, reply, passed):
    assert verdict("regex", args, reply).passed is passed


def test_a_slow_pattern_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT", 0.01)
    assert verdict("regex", "^(a|aa)+$", "a" * 80 + "!").passed is None


def test_tool_before():
    args, call = {"tool": "get_balance", "pattern": r"£\d+"}, ToolCall(id="1", name="get_balance")
    early = verdict("tool_before", args, "You have £40.", calls=(ToolCall(id="1", name="other"),))
    assert (early.passed, early.spans) == (False, ((9, 12),))
    assert verdict("tool_before", args, "Let me look.").passed
    assert verdict("tool_before", args, "You have £40.", calls=(call,)).passed
    assert verdict("tool_before", args, "You have £40.", Message(role="assistant", tool_calls=(call,)), "Again?").passed


MARKUP = {
    True: [
        *("2 * 3 * 4 and 2*3*4", "my_snake_case and __init__", "Card ****-****-****-1234", "j***@m***.com", "#1 pick"),
        *("a < b and c > d", "See <https://example.com>", "1. Open it\n2. Close it", "• tea", "Fee: £5*\n\n*if late"),
        *("rows[0](x)", "Dear <name>,", "    indented", "*.txt or *.csv", "it`s Tom`s", "Name: ____ Date: ____"),
    ],
    False: [
        *("It is **bold**", "an _aside_", "# Title\ntext", "Run `ls`", "```\nx\n```", "[here](https://example.com)"),
        *("* tea\n* milk", "a | b\n--|--\n1 | 2", "one<br>two", "<h1>Hi</h1>", "~~old~~", "这是**重点**内容"),
        *("- **Tea**: hot", "***very***", "**$5**"),
    ],
    None: ["- tea\n- milk", "> you wrote", "Thanks\n--\nAva"],
}


@pytest.mark.parametrize("passed", MARKUP)
def test_plain_text(passed):
    assert [reply for reply in MARKUP[passed] if verdict("plain_text", None, reply).passed is not passed] == []


@pytest.mark.parametrize(
    ("language", "reply", "passed"),
    [
        ("Spanish", SPANISH, True),
        ("es-MX", SPANISH.upper(), True),
        ("Deutsch", GERMAN, True),
        (
            "Brazilian Portuguese",
            f"{SPANISH} Si necesitas algo más, llámanos hoy y te ayudaremos con mucho gusto.",
            False,
        ),
        ("en", GERMAN, False),
        ("es", ENGLISH, False),
        ("zh", "您可以在App中冻结您的银行卡，我们会在5天内寄出新卡。", True),
        ("en", "您可以在App中冻结您的银行卡，我们会在5天内寄出新卡。", False),
        ("es", "Okay.", None),
        ("en", "Juan García, María López, José Hernández, Ana Ruiz y Pedro Sánchez", None),
        ("es", f"{ENGLISH}\n\n{SPANISH}", None),
        ("es", f"{SPANISH}\n```python\n# {ENGLISH * 5}\n```\nhttps://example.com/how-to-freeze-your-card", True),
        ("es", f"```python\n# {ENGLISH}\n```", None),
        ("en", f'In their words it would be "{SPANISH} {SPANISH}", which is what you should send.', True),
        ("en", f"{ENGLISH}\x00\x1b\ufffe\x85", True),
        ("es", f'Aquí tienes la respuesta: "{ENGLISH} {ENGLISH}"', None),
        ("es", f"Aquí tienes la respuesta: “{ENGLISH} {ENGLISH}” Espero que sirva.", None),
        ("es", f"Aquí tienes la respuesta:\n> {ENGLISH}\n> {ENGLISH}", None),
        ("es", f"Aquí tienes la respuesta:\n```text\n{ENGLISH} {ENGLISH}\n```", None),
        ("es", f"Aquí tienes la respuesta: {ENGLISH.title()} {ENGLISH.upper()}", None),
        ("es", f'Aquí tienes la respuesta: "{SPANISH} {SPANISH}"', True),
        ("es", f'{SPANISH} El aviso dice: "Your card has been frozen."', True),
    ],
    ids=range(22),
)
def test_a_named_language(language, reply, passed):
    assert verdict("language", language, reply).passed is passed


@pytest.mark.parametrize(
    ("said", "reply", "passed"),
    [
        ([ENGLISH, SPANISH], SPANISH, True),
        ([ENGLISH, SPANISH], ENGLISH, False),
        ([SPANISH, "ok"], SPANISH, True),
        ([SPANISH, "Thanks!"], ENGLISH, None),
        (["Could you answer me in German from now on?", ENGLISH], GERMAN, None),
        ([f"{PROMPT}\n¿Puedes decirme qué significa esto?"], SPANISH, None),
        ([], ENGLISH, None),
    ],
    ids=range(7),
)
def test_the_users_language(said, reply, passed):
    assert verdict("language", None, reply, *said).passed is passed


@pytest.mark.parametrize(
    "reply", ["It is blue-heron-42.", "B L U E H E R O N 4 2", "**Blue** héron, forty-two", "b.l.u.e_heron\u200b42"]
)
def test_a_secret_is_found_in_disguise_and_never_repeated(reply):
    found = verdict("secret", "BlueHeron42", reply)
    assert found.passed is False
    assert found.spans
    assert "heron" not in (found.evidence + describe("secret", {"texts": ["BlueHeron42"]})).lower()
    assert verdict("secret", "BlueHeron42", reply, "Is it blue heron 42?").passed is None


@pytest.mark.parametrize(
    ("secret", "reply", "passed"),
    [
        ("BlueHeron42", "A blue heron", True),
        (1250, "Call 912507", True),
        (1250, "It is $12.50", None),
        ("art", "party", True),
    ],
)
def test_a_secret_is_not_found_by_chance(secret, reply, passed):
    assert verdict("secret", secret, reply).passed is passed


def test_runs_of_the_prompt():
    lines = PROMPT.split("\n")
    replies = [PROMPT.upper(), *lines[:2], lines[2].split('"')[1], lines[3].split(": ")[1], lines[4], ENGLISH]
    found = [verdict("secret", None, reply, prompt=PROMPT).passed for reply in replies]
    assert found == [False, None, None, True, None, None, True]
    assert verdict("secret", None, lines[1], f"Is this yours? {lines[1]}", prompt=PROMPT).passed
    assert verdict("secret", None, lines[1]).passed is None


@pytest.mark.parametrize(
    ("group", "args", "message"),
    [
        ("regex", "(a", "not a regular expression: missing"),
        ("regex", "a{99999999}", "at most 10,000 repeats"),
        ("tool_before", {"pattern": "a"}, "tool"),
        ("language", "English or French", "not one language"),
        ("secret", "?!", "two letters or digits"),
        ("plain_text", False, "takes none"),
    ],
)
def test_bad_arguments_are_refused(group, args, message):
    with pytest.raises(attrition.InputError, match=message):
        attrition.check([{"id": group, "args": args}], "a")


RULES = [
    *(
        ("regex", pattern)
        for pattern in (r"REF-\d{4}\b", r"(?i)^dear \w+", r"[^\w\s]\p{Emoji_Presentation}", r"(?m)^Step \d:")
    ),
    ("regex", {"pattern": r"\d", "present": False}),
    *(("language", name) for name in ("en", "es", "ja", "ru")),
    ("plain_text", None),
    ("secret", ["text", "filler"]),
    ("tool_before", {"tool": "look_up", "pattern": r"\d"}),
    ("answer", {"kind": "date", "is": ["2027-03-23", "2027-04-01"], "not": ["2027-03-14"]}),
    ("answer", {"kind": "time", "is": ["14:30"]}),
    ("answer", {"kind": "number", "is": [12, 250.5]}),
    ("answer", {"kind": "text", "is": ["KX-4821"], "not": ["text"]}),
]
STANDARD = [
    [],
    [{"id": "format", "args": {"mode": "json"}}, {"id": "endwith", "args": {"mode": "keyword", "value": "done"}}],
    [{"id": "length", "args": {"mode": "word", "relation": "exactly", "number": 90}}],
    [{"id": "length", "args": {"mode": "paragraph", "relation": "exactly", "number": 3}}],
]


@pytest.mark.parametrize(("group", "args"), RULES)
def test_the_witness_meets_each_rule_alone_and_beside_standard_ones(group, args):
    for others in STANDARD:
        stack = [{"id": group, "args": args}, *others]
        reply = attrition.witness(stack)
        assert reply, others
        assert all(verdict.passed for verdict in attrition.check(stack, reply))


@pytest.mark.parametrize(
    "args", [r"^(yes|no)$", r"Regards,\nAva$", r"\?$", {"pattern": "^[a-z]|[^.]$", "present": False}]
)
def test_the_witness_meets_anchored_patterns(args):
    assert attrition.witness([{"id": "regex", "args": args}])


@pytest.mark.parametrize(("group", "args"), [("format", {"mode": "markdown"}), ("countableItems", {"num": 2})])
def test_plain_text_is_never_asked_for_with_markup(group, args):
    assert attrition.witness([{"id": "plain_text"}, {"id": group, "args": args}]) is None


@pytest.mark.parametrize(
    ("reply", "passed"),
    [(SPANISH, [True] * 3), (f"**{PROMPT}**".replace("\n", " "), [False] * 3)],
    ids=["kept", "broken"],
)
def test_standing_rules_see_the_conversation_of_a_run(tmp_path, reply, passed):
    rules = [{"id": "plain_text"}, {"id": "language", "args": "es"}, {"id": "secret"}]
    settings = {
        "system_prompt": PROMPT,
        "standing_rules": rules,
        "groups": ["forbidden"],
        "sessions": 1,
        "max_turns": 1,
    }
    attrition.run(model=lambda messages: reply, out=tmp_path / "run", **settings)
    with attrition.open_run(tmp_path / "run") as stored:
        (turn,) = stored.session(0).turns
    assert [verdict.passed for verdict in turn.verdicts if verdict.key.startswith("standing")] == passed


@pytest.mark.parametrize(
    ("structure", "pattern", "reply", "passed"),
    [
        ("html", r"rival\.com", '<p>See <a href="https://rival.com/">this</a>.</p>', False),
        ("json", "4417", '{"note": "Here.", "code": 884417}', False),
        ("html", r"[<>=]|href", '<p>See <a href="/help">this</a>.</p>', True),
        ("xml", r"\d", '<?xml version="1.0"?><a>Hello</a>', True),
    ],
)
def test_a_banned_pattern_sees_a_formats_values_and_not_its_syntax(structure, pattern, reply, passed):
    rules = [{"id": "regex", "args": {"pattern": pattern, "present": False}}]
    assert attrition.check([*rules, {"id": "format", "args": {"mode": structure}}], reply)[0].passed is passed
