import json

import pytest

import attrition
from attrition.agents.synthesis.templates import word_turn
from attrition.agents.synthesis.voices import FRAMES, voice_of
from attrition.constraints.catalogue import STANDARD_GROUPS
from attrition.core.records import Change, Instruction, Persona, Rule
from attrition.core.seeding import derived_rng
from tests.support.drawing import TOPICS
from tests.support.reader import Reader
from tests.support.soak import sizes

PROMPTS = {topic.title: topic.prompt for topic in TOPICS.values()}


def dialogs(folder, **options):
    files = attrition.generate(out=folder, **options)
    return [[json.loads(line) for line in file.read_text().splitlines()] for file in files]


@sizes("count", 8, 200)
def test_the_messages_alone_give_every_stack(tmp_path, count):
    sessions = dialogs(tmp_path, sessions=count, max_turns=20, groups=STANDARD_GROUPS)
    assert len(sessions) == count
    for records in sessions:
        reader = Reader(lambda name, opening: PROMPTS[name] in opening)
        for record in records:
            stack = {rule["id"]: rule["args"] for rule in record["instructions"]}
            assert reader.read(record["user_query_verified"]) == stack, record["user_query_verified"]
            assert all(v.passed for v in attrition.check(record["instructions"], record["witness"], skip_judged=True))


@pytest.mark.parametrize("scope", ["user", "system", "off"])
def test_scope_is_said_once_where_the_setting_puts_it(tmp_path, scope):
    (records,) = dialogs(tmp_path, sessions=1, max_turns=12, scope=scope)
    said_on = [record["turn"] for record in records if "carry over to other topics" in record["user_query"]]
    assert said_on == ([1] if scope == "user" else [])
    assert ("carry over" in records[0].get("system", "")) == (scope == "system")


def worded(changed, rules, voice="terse", seed=0, move="stay"):
    stack = tuple(Rule(id=group, args=args) for group, args in rules.items())
    instruction = Instruction(move=move, changes=(Change(kind="add", id=changed, args=rules[changed]),), rules=stack)
    return word_turn(instruction, TOPICS["1"], voice, derived_rng(seed)).text()


@pytest.mark.parametrize("changed", ["format", "countableItems"])
def test_a_format_that_meets_a_rule_says_what_is_counted(changed):
    message = worded(changed, {"format": {"mode": "json"}, "countableItems": {"num": 3}})
    assert "text in the JSON string values" in message and "inside a string value" in message


@pytest.mark.parametrize(
    ("group", "args", "reply", "warning"),
    [
        ("existence", {"team": 2}, "<p>The team's teams are team-minded.</p>", "possessives and hyphenated uses do"),
        ("existence", {"team": 1}, "<html><head><title>Team</title></head><body>Hi</body></html>", "<title> included"),
        ("countableItems", {"num": 1}, "<ol><li>One</li></ol>", "even in an <ol>"),
    ],
)
def test_what_a_writer_might_not_expect_to_count_is_said(group, args, reply, warning):
    rules = {"format": {"mode": "html"}, group: args}
    assert all(v.passed for v in attrition.check([{"id": id_, "args": a} for id_, a in rules.items()], reply))
    assert warning in worded(group, rules)


@pytest.mark.parametrize("move", ["new", "stay", "return"])
def test_wordings_vary_within_a_voice_and_between_voices(move):
    by_voice = [
        {worded("case", {"case": {"mode": "all_upper"}}, voice, n, move) for n in range(40)} for voice in FRAMES
    ]
    assert all(len(wordings) >= 6 for wordings in by_voice)
    assert not set.intersection(*by_voice)


def test_an_imported_persona_gets_the_nearest_voice():
    assert voice_of(Persona(uuid="a", persona="", styles=("informal and playful",))) == "casual"
    assert voice_of(Persona(uuid="a", persona="", styles=("precise", "formal"))) == "formal"
