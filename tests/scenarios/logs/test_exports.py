"""Histories as help desks and app builders export them."""

import pytest

from tests.support.logs import as_chat, chat, imported, lines

DESK = "Conversation ID,Author Type,Body\n7,Customer,In stock?\n7,Bot,It is.\n"
DIFY = {"data": [{"conversation_id": "c", "inputs": {"shop": "North"}, "query": "In stock?", "answer": "It is."}]}


@pytest.mark.parametrize(("name", "text"), [("desk.csv", DESK), ("dify.jsonl", lines(DIFY))])
def test_an_export_is_read_as_it_is(saved, name, text):
    assert as_chat(imported(saved(name, text)).run) == [chat("In stock?", "It is.")]
