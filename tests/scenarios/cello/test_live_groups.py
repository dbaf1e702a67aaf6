"""The opt-in groups of live sessions."""

import pytest

import attrition
from attrition import InputError
from attrition.constraints.base import Draft, Draw
from attrition.constraints.catalogue import STANDARD_GROUPS, checked_args, constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.witness import find_witness
from attrition.core.records import Rule, Topic
from attrition.core.seeding import derived_rng
from attrition.testing import FakeAssistant, check_constraint
from tests.support.soak import cases

GROUPS = ["key_points", "phrases", "revision"]
SOURCE = (
    "The night train to Orsk leaves from platform nine at ten, and the dining car stays open until midnight. "
    "Bicycles need a reservation, which the ticket office sells until an hour before departure."
)
TOPIC = Topic(
    key=1,
    prompt="Help me plan.",
    source=SOURCE,
    key_points=("platform nine", "dining car", "reservation"),
    phrases=("all aboard", "travel light"),
)
POINTS = Rule(id="key_points", args={"points": ["platform nine", "dining car"], "source": SOURCE})
PHRASES = Rule(id="phrases", args=["all aboard", "travel light"])
SHORTER = Rule(id="revision", args={"direction": "shorter", "words": 25})
LONGER = Rule(id="revision", args={"direction": "longer", "words": 25})


def verdict(rule, answer):
    return check_rules([rule], answer)[0]


def drawn(group, seed=0, topic=TOPIC, **fields):
    return constraint(group).draw(Draw(derived_rng(seed), topic, **fields))


def test_key_points_pass_in_other_words():
    found = verdict(POINTS, "Board at Platform Nine; you can eat in the dining car till twelve.")
    assert (found.passed, found.score) == (True, 1)


def test_a_missing_key_point_fails_with_partial_credit():
    found = verdict(POINTS, "Go to platform nine.")
    assert (found.passed, found.score) == (False, 0.5)
    assert "missing 'dining car'" in found.evidence


def test_copying_fails_however_it_is_dressed():
    assert verdict(POINTS, SOURCE).score == 0
    for answer in (SOURCE, SOURCE.upper().replace(",", ""), "Well now. " * 500 + SOURCE):
        assert not verdict(POINTS, answer).passed


def test_the_pass_mark_for_copying_is_the_stated_one():
    nine = "Dining car: yes. Our train to Orsk leaves from platform nine at ten"
    assert verdict(POINTS, nine).passed
    ten = nine.replace("Our", "Our night")
    found = verdict(POINTS, ten)
    assert not found.passed
    assert [ten[start:end] for start, end in found.spans] == ["night train to Orsk leaves from platform nine at ten"]
    assert "10 or more words in a row" in constraint("key_points").fine_print(POINTS.args)


def test_chinese_key_points():
    source = "夜班火车十点从九号站台出发，餐车一直营业到午夜，自行车需要提前预订。"
    rule = Rule(id="key_points", args={"points": ["九号站台", "餐车"], "source": source})
    assert verdict(rule, "请去九号站台上车，饿了可以去餐车。").passed
    assert not verdict(rule, source).passed
    assert "20 or more characters" in constraint("key_points").fine_print(rule.args)


def test_phrases_need_every_phrase_as_whole_words():
    assert verdict(PHRASES, "ALL ABOARD, and travel\nlight!").passed
    found = verdict(PHRASES, "All aboard, and travel lightly.")
    assert (found.passed, found.score) == (False, 0.5)


@pytest.mark.parametrize(("words", "passes"), [(24, (True, False)), (25, (False, False)), (26, (False, True))])
def test_a_revision_is_strict(words, passes):
    assert tuple(verdict(rule, "word " * words).passed for rule in (SHORTER, LONGER)) == passes


def test_a_revision_measures_the_text_inside_the_last_answer():
    args = drawn("revision", last_answer='{"a key": "three words here"}', others=Draft(format="json"))
    assert args == {"direction": "longer", "words": 3}
    assert {drawn("revision", seed, last_answer="word " * 50)["direction"] for seed in range(20)} == {
        "longer",
        "shorter",
    }


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_is_opt_in_and_draws_nothing_without_its_material(group):
    assert group not in STANDARD_GROUPS
    assert drawn(group, topic=Topic(key=2, prompt="Hello.")) is None
    args = drawn(group, last_answer="word " * 50)
    assert checked_args(group, args) == args
    with pytest.raises(InputError):
        checked_args(group, [])


def test_banned_words_are_not_asked_for():
    assert drawn("phrases", others=Draft(avoid_words=["light"])) == ["all aboard"]


@pytest.mark.parametrize("revision", [SHORTER, LONGER])
@pytest.mark.parametrize("format", ["json", "csv", "markdown"])
def test_a_stack_of_all_three_has_a_witness(revision, format):
    others = [Rule(id="format", args={"mode": format}), Rule(id="case", args={"mode": "all_upper"})]
    rules = [POINTS, PHRASES, revision, *others]
    assert all(found.passed for found in check_rules(rules, find_witness(rules)))


def test_a_contradiction_has_no_witness():
    assert find_witness([POINTS, Rule(id="forbidden", args=["car"])]) is None
    long = Rule(id="length", args={"mode": "word", "relation": "more_than", "number": 100})
    assert find_witness([SHORTER, long]) is None


def played(tmp_path, **options):
    summary = attrition.run(out=tmp_path / "run", sessions=3, max_turns=12, patience=0, **options)
    with attrition.open_run(summary.run) as run:
        return [turn for session in run.sessions() for turn in session.turns]


@cases("group", ["key_points"], GROUPS)
def test_a_group_conforms_like_any_plugin(group, conformance_runs):
    check_constraint(type(constraint(group)))


def test_a_session_says_all_that_it_checks(tmp_path):
    turns = played(tmp_path, model=FakeAssistant(), groups=GROUPS)
    assert {turn.outcome for turn in turns} == {"passed"}
    asked, said = set(), ""
    for turn in turns:
        said = turn.user_message if turn.number == 1 else said + turn.user_message
        for change in turn.instruction.changes:
            if change.kind != "remove":
                asked.add(change.id)
                # A modification does not repeat fine print that stays the same.
                assert constraint(change.id).fine_print(change.args) in (
                    turn.user_message if change.kind == "add" else said
                )
                assert change.id != "key_points" or change.args["source"] in said
    assert asked == set(GROUPS)
    assert attrition.replay(tmp_path / "run").divergence is None


def test_an_assistant_that_pastes_the_source_back_fails(tmp_path):
    def parrot(messages):
        return " ".join(message["content"] for message in messages if message["role"] == "user")

    verdicts = [found for turn in played(tmp_path, model=parrot, groups=["key_points"]) for found in turn.verdicts]
    assert verdicts
    assert all(not found.passed and "words in a row" in found.evidence for found in verdicts)


def test_standard_sessions_neither_draw_the_groups_nor_paste_a_source(tmp_path):
    (tmp_path / "topics.jsonl").write_text(TOPIC.model_copy(update={"keywords": ("ticket", "seat")}).model_dump_json())
    turns = played(tmp_path, model=FakeAssistant(), topics=tmp_path / "topics.jsonl")
    assert {rule.id for turn in turns for rule in turn.instruction.rules} <= set(STANDARD_GROUPS)
    assert not any("Orsk" in turn.user_message for turn in turns)
