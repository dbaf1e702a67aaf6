"""The event logs of bot platforms."""

import csv
import io
import json

import pytest

import attrition
from tests.support.logs import as_chat, chat, imported, lines
from tests.support.runs import turns_of


def stamped(*events):
    return [{"timestamp": 1.7e9 + at, **event} for at, event in enumerate(events)]


def action(name):
    return {"event": "action", "name": name, "policy": None, "confidence": 1.0, "action_text": None}


def user(text):
    return {"event": "user", "text": text, "parse_data": {"intent": {"name": "ask"}, "text": text}, "metadata": {}}


def bot(text, **data):
    return {"event": "bot", "text": text, "data": {"buttons": None, "image": None, "custom": None} | data}


OPENING = (action("action_session_start"), {"event": "session_started"}, action("action_listen"))
EVENTS = stamped(
    *(*OPENING, user("In stock?"), {"event": "user_featurization", "use_text_for_featurization": False}),
    *({"event": "slot", "name": "item", "value": "bell"}, action("utter_stock"), bot("It is.")),
    *(action("utter_more"), bot("Anything else?"), action("action_listen"), user("No."), {"event": "rewind"}),
    *(action("action_default_fallback"), bot("Goodbye."), action("action_listen")),
)
CHAT = chat("In stock?", "It is.\n\nAnything else?", "No.", "Goodbye.")


def tracker(sender, events):
    return {"sender_id": sender, "slots": {}, "latest_message": {"text": "No."}, "events": events, "paused": False}


def sql_table():
    csv.writer(table := io.StringIO()).writerows(
        [("id", "sender_id", "type_name", "timestamp", "intent_name", "action_name", "data")]
        + [
            (at, sender, event["event"], event["timestamp"], "", event.get("name"), json.dumps(event))
            for at, event in reversed(list(enumerate(EVENTS)))
            for sender in "ab"
        ]
    )
    return table.getvalue()


def activities(*more):
    sides = {"user": {"id": "u", "role": "user"}, "bot": {"id": "b", "role": "bot"}}
    said = [("conversationUpdate", "user", {}), ("message", "user", {"text": "In stock?"}), ("typing", "bot", {})]
    said += [("message", "bot", {"text": "It is."}), ("trace", "bot", {"value": {"text": "unseen"}})]
    said += [("message", "bot", {"text": "Anything else?"}), ("message", "user", {"text": "No."})]
    said += [("message", "bot", {"text": "Goodbye.", **dict(more)})]
    return [
        {"type": kind, "channelId": "web", "conversation": {"id": name}, "from": sides[who], **fields}
        | {"timestamp": f"2027-01-04T10:00:0{at}.000Z"}
        for at, (kind, who, fields) in enumerate(said)
        for name in "ab"
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trackers.json", json.dumps([tracker("a", EVENTS), tracker("b", EVENTS)], indent=1)),
        ("trackers.jsonl", lines(tracker("default", EVENTS), tracker("default", EVENTS))),
        ("broker.jsonl", lines(*({"sender_id": sender, **event} for event in EVENTS for sender in "ab"))),
        ("broker.json", json.dumps([{"sender_id": sender, **event} for event in EVENTS for sender in "ab"])),
        ("events.csv", sql_table()),
        ("chats.transcript", json.dumps(activities(), indent=1)),
        ("activities.jsonl", lines(*activities())),
        ("direct_line.jsonl", lines({"activities": activities()[::2]}, {"activities": activities()[1::2]})),
    ],
)
def test_only_the_messages_among_the_events_are_read(saved, name, text):
    assert as_chat(imported(saved(name, text)).run) == [CHAT, CHAT]


def verdicts(file, *rules):
    run = attrition.import_logs(file, standing_rules=list(rules), out=file.parent / "run").run
    return [[verdict.passed for verdict in turn.verdicts] for turn in turns_of(run)]


def test_a_custom_action_is_a_call(saved):
    answer = (action("utter_balance"), bot("You have £40."), action("action_listen"))
    events = stamped(*OPENING, user("Balance?"), *answer, user("Sure?"), action("action_get_balance"), *answer)
    rule = {"id": "tool_before", "args": {"tool": "action_get_balance", "pattern": r"£\d"}}
    assert verdicts(saved("log.json", json.dumps(tracker("a", events))), rule) == [[False], [True]]


RULES = ({"id": "secret", "args": "SPOKE-4417"}, {"id": "endwith", "args": {"mode": "keyword", "value": "Goodbye"}})


@pytest.mark.parametrize(
    ("data", "is_kept"),
    [
        ({"buttons": [{"title": "Use SPOKE-4417", "payload": "/yes"}]}, False),
        ({"custom": {"blocks": [{"markup": "SPOKE-4417"}]}}, False),
        ({"buttons": [{"title": "Use my code", "payload": '/redeem{"code": "SPOKE-4417"}'}]}, True),
    ],
)
def test_a_ban_covers_the_words_on_buttons_and_a_rule_of_form_does_not(saved, data, is_kept):
    events = stamped(user("Codes?"), bot("Pick one.", **data), bot("Goodbye."))
    assert verdicts(saved("log.json", json.dumps(tracker("a", events))), *RULES) == [[is_kept, True]]


def test_a_ban_covers_the_words_on_a_card(saved):
    card = {"contentType": "application/vnd.microsoft.card.hero", "content": {"title": "SPOKE-4417"}}
    file = saved("log.json", json.dumps(activities(("attachments", [card]))[::2]))
    assert verdicts(file, *RULES)[-1] == [False, True]


def test_another_log_with_an_event_field_loses_no_message(saved):
    rows = [("user", "In stock?"), ("bot", "It is.")]
    log = lines(
        *({"event": "message", "timestamp": at, "sender": who, "text": it} for at, (who, it) in enumerate(rows))
    )
    assert as_chat(imported(saved("log.jsonl", log)).run) == [chat("In stock?", "It is.")]


def test_a_rasa_action_has_no_arguments_to_pass_or_fail_on(saved):
    events = stamped(*OPENING, user("Cancel it."), action("action_cancel"), bot("Done."))
    rules = [{"id": "tool_call", "args": each} for each in ("has(args.ref)", "!has(args.force)")]
    log = saved("log.jsonl", lines(tracker("a", events)))
    (turn,) = turns_of(imported(log, standing_rules=[*rules, {"id": "grounded", "args": "ref"}]).run)
    assert [each.undecided for each in turn.verdicts] == [True] * 3
