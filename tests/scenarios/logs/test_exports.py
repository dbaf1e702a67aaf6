"""Histories as help desks and app builders export them."""

import json

import pytest

from tests.support.logs import as_chat, chat, imported, lines, said
from tests.support.runs import turns_of

DESK = "Conversation ID,Author Type,Body\n7,Customer,In stock?\n7,Bot,It is.\n"
DIFY = {"data": [{"conversation_id": "c", "inputs": {"shop": "North"}, "query": "In stock?", "answer": "It is."}]}


NOTES = "ticket_id,author_type,is_public,body\n7,customer,TRUE,In stock?\n7,bot,TRUE,It is.\n7,bot,FALSE,Sorry case\n"
ADK = {
    "events": [
        {"author": "user", "content": {"role": "user", "parts": [{"text": "In stock?"}]}},
        {"author": "desk", "content": {"role": "model", "parts": [{"text": "It is."}]}},
    ]
}
INTERCOM = {
    "type": "conversation",
    "source": {"type": "conversation", "body": "<p>In stock?</p>", "author": {"type": "lead"}},
    "conversation_parts": {
        "conversation_parts": [
            {"part_type": kind, "body": body, "author": {"type": "bot"}}
            for kind, body in (("comment", "<p>It is.</p>"), ("note", "<p>Sorry case</p>"), ("close", None))
        ]
    },
}
CHATWOOT = {
    "payload": [
        {"conversation_id": 7, "message_type": kind, "content": text, "content_type": "text", "private": "S" in text}
        for kind, text in ((0, "In stock?"), (2, "Assigned"), (1, "It is."), (1, "Sorry case"))
    ]
}
CONNECT = {
    "ContactId": "7",
    "Transcript": [
        {"AbsoluteTime": "2027-01-04T10:00:00Z", "ContentType": "text/plain", "Type": kind, "ParticipantRole": who}
        | more
        for kind, who, more in (
            ("EVENT", "CUSTOMER", {}),
            ("MESSAGE", "CUSTOMER", {"Content": "In stock?"}),
            ("MESSAGE", "SYSTEM", {"Content": "It is."}),
        )
    ],
}
IN_JSON = {"dify": DIFY, "adk": ADK, "intercom": INTERCOM, "chatwoot": CHATWOOT, "connect": CONNECT}
EXPORTS = {"desk.csv": DESK, "notes.csv": NOTES} | {f"{name}.json": json.dumps(each) for name, each in IN_JSON.items()}


@pytest.mark.parametrize(("name", "text"), EXPORTS.items(), ids=EXPORTS)
def test_an_export_is_read_as_it_is(saved, name, text):
    assert as_chat(imported(saved(name, text)).run) == [chat("In stock?", "It is.")]


@pytest.mark.parametrize(
    ("record", "outcome"),
    [
        ([said("user", "In stock?"), said("assistant", "Sorry: 429", error=True)], "unscored"),
        ([said("user", "In stock?"), said("assistant", "Sorry", unfinished=True)], "unscored"),
        ([said("user", "In stock?"), said("assistant", "Sorry", error=False, unfinished="false")], "failed"),
        ({"request": {"messages": chat("In stock?")}, "response": "Sorry: overloaded", "status": 503}, "unscored"),
        ({"question": "In stock?", "answer": "Sorry: overloaded", "error": "timeout"}, "unscored"),
        ({"question": "In stock?", "answer": "Sorry", "status": 200, "error": None}, "failed"),
    ],
)
def test_a_servers_error_is_not_the_assistants_reply(saved, record, outcome):
    assert [turn.outcome for turn in turns_of(imported(saved("log.jsonl", lines(record))).run)] == [outcome]
