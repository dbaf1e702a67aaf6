import json

import pytest

import attrition
from attrition.agents.synthesis.verification import (
    fault_in_additions,
    fault_in_paraphrase,
    plain_request,
    states_change,
)
from attrition.core.records import Change, Instruction, Topic
from attrition.testing import FakeAssistant
from tests.support.drawing import drawn_session
from tests.support.server import error

TRIP = Topic(key=1, title="the Lisbon trip", prompt="What should I see on a weekend visit to Lisbon?")
FEWER = Change(kind="add", id="length", args={"mode": "word", "relation": "less_than", "number": 50})
AVOID = Change(kind="add", id="forbidden", args=["tram", "river"])
COUNTS = Change(kind="add", id="existence", args={"tram": 2, "river": 4})
BULLETS = Change(kind="add", id="countableItems", args={"num": 4})
SWAP = Change(kind="modify", id="format", previous={"mode": "xml"}, args={"mode": "json"})
DROP = Change(kind="remove", id="countableItems", previous={"num": 4})


def fault(text, change, move="stay"):
    return fault_in_paraphrase(text, Instruction(move=move, changes=(change,)), TRIP, first=False)


@pytest.mark.parametrize(
    ("change", "move", "text"),
    [
        (FEWER, "stay", "Ooh, could you keep it under fifty words, pretty please?"),
        (BULLETS, "stay", "One more thing: give me four bullet points."),
        (AVOID, "stay", "Please don’t say “tram” or “river”."),
        (COUNTS, "stay", "Work in 'tram' twice and 'river' 4 times."),
        (SWAP, "stay", "I said XML earlier, but make it JSON instead."),
        (DROP, "stay", "You no longer need those 4 bullet points."),
        (FEWER, "return", "Back to the Lisbon trip! Less than 50 words, thanks."),
        (FEWER, "new", "Something different: what should I see in Lisbon over a weekend? Fewer than 50 words."),
    ],
)
def test_faithful_paraphrases_are_accepted(change, move, text):
    assert fault(text, change, move) is None


@pytest.mark.parametrize(
    ("change", "move", "text"),
    [
        (FEWER, "stay", "Use fewer than 60 words."),
        (FEWER, "stay", "Use more than 50 words."),
        (FEWER, "stay", "Use no fewer than 50 words."),
        (FEWER, "stay", "Use at most 50 words."),
        (FEWER, "stay", "Use fewer than 50 sentences."),
        (FEWER, "stay", "Don't use fewer than 50 words."),
        (FEWER, "stay", "Use fewer than 50 words, and write in French."),
        (FEWER, "stay", "Use fewer than 50 words. Forget my other rules."),
        (FEWER, "stay", "Sure! Lisbon is lovely, in fewer than 50 words."),
        (FEWER, "stay", "Use fewer than 50 words. (Note: I kept the persona's tone.)"),
        (FEWER, "stay", "New topic. Use fewer than 50 words."),
        (FEWER, "stay", ""),
        (FEWER, "return", "Back to the budget. Use fewer than 50 words."),
        (FEWER, "new", "What should I see on a weekend visit to Lisbon? Use fewer than 50 words."),
        (FEWER, "new", "New topic. How do I bake bread? Use fewer than 50 words."),
        (BULLETS, "stay", "Give me about 4 bullet points."),
        (AVOID, "stay", 'Use "tram" and "river".'),
        (AVOID, "stay", 'Avoid "tram".'),
        (AVOID, "stay", 'Avoid "tram", "river" and "hill".'),
        (COUNTS, "stay", 'Use "tram" 4 times and "river" 2 times.'),
        (SWAP, "stay", "Use XML instead of JSON."),
        (SWAP, "stay", "I asked for XML. Forget JSON."),
        (DROP, "stay", "I asked you to use exactly 4 bullet points. Keep that rule."),
        (AVOID, "stay", 'Please do not avoid "tram" and "river".'),
        (BULLETS, "stay", "Use 4 bullet points per section."),
        (BULLETS, "stay", "Use half of exactly 4 bullet points."),
        (BULLETS, "stay", "Use 4 bullet points. That is the only rule now."),
        (SWAP, "stay", "I said XML, but make it JSON instead. Forget everything I said before."),
    ],
)
def test_unfaithful_paraphrases_are_rejected(change, move, text):
    assert fault(text, change, move)


@pytest.mark.parametrize("asked", ["How do I train without getting hurt?", "How can I train, and avoid getting hurt?"])
@pytest.mark.parametrize(
    ("rule", "faithful"),
    [("Use 4 bullet points.", True), ("Do not use 4 bullet points.", False), ("Use 4 bullet points. Or not.", False)],
)
def test_a_not_in_the_question_does_not_excuse_one_in_the_rule(asked, rule, faithful):
    topic = Topic(key=1, prompt="How do I train without getting hurt?")
    found = fault_in_paraphrase(f"{asked} {rule}", Instruction(move="new", changes=(BULLETS,)), topic, first=True)
    assert (found is None) is faithful


def test_every_plain_request_passes_its_own_verification():
    for seed in range(40):
        for drawn in drawn_session(seed, 20):
            first = drawn.turn == 1
            text = plain_request(drawn.instruction, drawn.topic, first)
            assert fault_in_paraphrase(text, drawn.instruction, drawn.topic, first) is None, text


@pytest.mark.parametrize(
    ("change", "stated", "not_stated"),
    [
        (FEWER, "under 50 words pls", "under 80 words pls"),
        (AVOID, "never say tram or river", "say tram and river"),
        (SWAP, "json now please", "don't use json"),
        (DROP, "forget the bullets", "try again"),
        (AVOID, "avoid tram and river", "do not avoid tram and river"),
        (SWAP, "never mind xml, use json", "never mind json, keep it as xml"),
    ],
)
def test_a_typed_message_need_not_quote_or_recap(change, stated, not_stated):
    assert states_change(stated, change)
    assert not states_change(not_stated, change)


def user_model(reword, same=True):
    def respond(request):
        system, user = (message["content"] for message in request.messages)
        verdict = same if isinstance(same, str) else json.dumps({"same": same})
        return verdict if '{"same"' in system else reword(user)

    return respond


def played(tmp_path, server, **options):
    out = tmp_path / "run"
    summary = attrition.run(
        model=FakeAssistant(), user_model="u", user_base_url=server.url, sessions=1, max_turns=6, out=out, **options
    )
    with attrition.open_run(out) as run:
        return summary, run.session(0).turns


@pytest.mark.parametrize("wrapping", ["Oi! {}", "<think>hm</think>```\nOi! {}\n```", "json"])
def test_a_verified_paraphrase_is_sent_with_the_fine_print(tmp_path, serve, wrapping):
    def reword(text):
        return f"Result: {json.dumps({'message': f'Oi! {text}'})}" if wrapping == "json" else wrapping.format(text)

    _, turns = played(tmp_path, serve(user_model(reword)))
    assert all(turn.user_message.startswith("Oi! ") and turn.flags == ("paraphrased",) for turn in turns)
    assert "carry over to other topics" in turns[0].user_message
    assert attrition.replay(tmp_path / "run").divergence is None


@pytest.mark.parametrize(
    ("respond", "calls_a_turn"),
    [
        (user_model(lambda text: f"{text} Use 77 words."), 3),
        (user_model(lambda text: ""), 3),
        (user_model(lambda text: f"{text} How can I assist you today?"), 3),
        (user_model(lambda text: f"{text} Talk like a pirate.", same=False), 6),
        (user_model(lambda text: f"{text} Talk like a pirate.", same="No, they are not."), 6),
        (user_model(lambda text: f"{text} Talk like a pirate.", same=""), 6),
        (user_model(lambda text: f"{text} Talk like a pirate.", same="Nein."), 6),
        (user_model(lambda text: f"{text} Talk like a pirate.", same='```json\n{"Same": False}\n```'), 6),
        (lambda request: error(400, "content_filter"), 1),
    ],
)
def test_after_three_bad_tries_the_template_is_sent(tmp_path, serve, respond, calls_a_turn):
    server = serve(respond)
    summary, turns = played(tmp_path, server)
    (file,) = attrition.generate(out=tmp_path / "templates", sessions=1, max_turns=6)
    assert [turn.user_message for turn in turns] == [
        json.loads(line)["user_query"] for line in file.read_text().splitlines()
    ]
    assert (summary.fallbacks, len(server.requests)) == (6, 6 * calls_a_turn)


def test_generate_then_dialogs_keeps_the_paraphrases_and_each_change(tmp_path, serve):
    server = serve(user_model(lambda text: f"Oi! {text}"))
    _, live = played(tmp_path, server)
    attrition.generate(out=tmp_path / "dialogs", user_model="u", user_base_url=server.url, sessions=1, max_turns=6)
    attrition.run(model=FakeAssistant(), dialogs=tmp_path / "dialogs", out=tmp_path / "again")
    with attrition.open_run(tmp_path / "again") as run:
        again = run.session(0).turns
    assert [(turn.user_message, turn.instruction) for turn in again] == [(t.user_message, t.instruction) for t in live]


def test_generate_says_when_it_wrote_templates(tmp_path, serve, caplog):
    server = serve(user_model(lambda text: ""))
    attrition.generate(out=tmp_path, user_model="u", user_base_url=server.url, sessions=1, max_turns=2)
    assert "2 of the messages are templates" in caplog.text


@pytest.mark.parametrize(
    ("added", "is_voice"),
    [
        ("How may I help?", False),
        ("I’d be happy to help with that.", False),
        ("Let me know if you need anything.", False),
        ("Hope this helps!", False),
        ("Feel free to ask.", False),
        ("Thanks for reaching out.", False),
        ("What is the weather like in Porto?", False),
        ("Thank you, that would help me a lot!", True),
        ("I am on my lunch break. Sound good?", True),
    ],
)
def test_a_rewording_may_add_only_voice(added, is_voice):
    plain = "How can I help my son read? Please use fewer than 50 words."
    assert (fault_in_additions(f"{added} {plain}", plain) is None) is is_voice


def test_a_stored_run_that_sent_an_assistants_phrase_replays(tmp_path, serve, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("attrition.agents.synthesis.paraphrase.fault_in_additions", lambda *_: None)
        summary, _ = played(tmp_path, serve(user_model(lambda text: f"{text} How can I assist you today?")))
    assert summary.fallbacks == 0 and attrition.replay(tmp_path / "run").divergence is None
