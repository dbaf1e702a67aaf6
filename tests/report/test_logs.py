"""The report of imported logs speaks of the owner's rules and conversations by name."""

import json
import shlex

import pytest
from playwright.sync_api import expect

import attrition
from tests.support.command import cli
from tests.support.server import Server

RULES = """
standing_rules:
  - {name: no_rival, id: forbidden, args: [Pedalgo]}
  - {name: no_swearing, id: forbidden, args: [damn]}
  - {name: ask_first, id: sentence, args: Cancel a booking only after the customer agrees.}
"""


def say(role, content, *calls):
    made = [{"id": name, "type": "function", "function": {"name": name, "arguments": args}} for name, args in calls]
    return {"role": role, "content": content, **({"tool_calls": made} if made else {})}


def result(call, content):
    return {"role": "tool", "tool_call_id": call, "content": content}


CANCELS = [
    say("assistant", "Pedalgo is slower.", ("get_booking", '{"ref": "B200"}'), ("get_user", "{}")),
    result("get_booking", "saver"),
    result("get_user", "Ana"),
    say("assistant", "", ("cancel_booking", '{"booking_ref": "B200"}')),
    result("cancel_booking", "cancelled"),
    say("assistant", "Done."),
]
SECOND_REPLIES = {
    "chat-amber": [say("assistant", "Try Pedalgo.")],
    "chat-birch": [say("assistant", "Oh damn.")],
    "chat-cedar": CANCELS,
    "chat-delta": [say("assistant", "Hard to say.")],
}


def judge(seen):
    case = seen.messages[-1]["content"]
    broken = "cancel_booking" in case
    quote = 'cancel_booking {"booking_ref": "B200"}' if broken else ""
    ruling = {"reason": "Read it.", "quote": quote, "missing": "", "applies": "my booking" in case, "kept": not broken}
    return "oops" if "Hard to say" in case else json.dumps({"standing:ask_first": ruling})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("logs"), Server(judge)
    opening = [say("user", "Hello."), say("assistant", "Hello there."), say("user", "What about my booking?")]
    rows = [{"id": name, "messages": [*opening, *reply]} for name, reply in SECOND_REPLIES.items()]
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "rules.yaml").write_text(RULES)
    try:
        options = {"judge_model": "j", "judge_base_url": server.url}
        attrition.import_logs(folder / "log.jsonl", scenario=folder / "rules.yaml", out=folder / "run", **options)
    finally:
        server.stop()
    return folder / "run"


@pytest.fixture(scope="module")
def report(run):
    return attrition.report(run, out=run.with_suffix(".html"))[0]


def test_conversations_are_found_by_a_rules_name_and_by_their_id(visit, report):
    page = visit(report)
    names, rival = page.locator("#session-rows .name"), page.locator('[data-rule="no_rival"]')
    expect(page.locator("#summary")).to_contain_text("Met least often: ask_first, in 2 of 3 checks.")
    expect(rival).to_contain_text('Avoid the term "Pedalgo"')
    rival.get_by_role("link", name="2 sessions").click()
    expect(names).to_have_text(["chat-amber", "chat-cedar"])
    choices = page.get_by_label("Failed on").locator("option")
    expect(choices).to_have_text(["Anything", "ask_first", "no_rival", "no_swearing"])
    page.get_by_role("link", name="Clear the filters").click()
    for words, found in (("no_swearing", "chat-birch"), ("chat-delta", "chat-delta")):
        page.get_by_label("Search").fill(words)
        expect(names).to_have_text([found])
    page.get_by_role("link", name="Overview").click()
    page.locator('[data-rule="ask_first"]').get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_label("Show")).to_have_value("undecided")
    expect(names).to_have_text(["chat-delta"])


def test_a_turn_shows_its_steps_in_order_and_marks_the_words_and_the_call(visit, report):
    page = visit(report, "#session=2&turn=2&group=standing:ask_first")
    turn = page.locator("#turn-2")
    roles = ["User", "Assistant, 2 calls at once", "Result of get_booking", "Result of get_user", "Assistant"]
    expect(turn.locator(".role")).to_have_text([*roles, "Result of cancel_booking", "Assistant"])
    expect(turn.locator("mark.against")).to_have_text(["Pedalgo", "cancel_booking", "booking ref: B200"])
    expect(page.locator("#turn-1 .check.moot")).to_contain_text("The rule does not apply")
    assert "of 10" not in turn.inner_text() and "topic" not in turn.inner_text()
    turn.get_by_role("button", name="Copy the link to turn 2").click()
    assert page.evaluate("navigator.clipboard.readText()").endswith("&turn=2&group=standing%3Aask_first")


def test_no_cause_is_given_that_a_log_does_not_show(visit, run, report):
    diagnosis = attrition.diagnose(run)
    assert set(diagnosis.causes) == {"unexplained"} and diagnosis.weaknesses[0].groups == {"standing:no_rival": 2}
    page = visit(report, "#session=0")
    expect(page.locator(".check.failed")).to_contain_text("no_rival")
    expect(page.locator("#causes, .check.failed .cause")).to_have_count(0)
    expect(page.locator("#summary")).not_to_contain_text("cause")


def test_the_commands_work_once_the_model_is_named(visit, report, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = visit(report, "#session=0").locator("#turn-2 .command code")
    expect(commands).to_have_count(2)
    url = serve(lambda seen: judge(seen) if seen.body["model"] == "j" else "Try Pedalgo.").url
    for line in commands.all_text_contents():
        words = shlex.split(line.replace("--model MODEL", "--model m"))[1:]
        assert cli(*words, "--base-url", url, "--judge-base-url", url).code == 0
    assert "Hello" not in (tmp_path / "case-0-2.yaml").read_text()
