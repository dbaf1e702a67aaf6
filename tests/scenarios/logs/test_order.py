"""Some APIs list a conversation's newest message first."""

import pytest

from tests.support.logs import as_chat, chat, imported, lines

SPOKEN = chat("Is it in stock?", "I am sorry.", "And in blue?", "It is.")


def at(*times):
    return [message | {"created_at": time} for message, time in zip(SPOKEN, times, strict=True)]


@pytest.mark.parametrize(
    "record",
    [
        {"object": "list", "data": at(10, 11, 12, 12)[::-1]},
        at(*(f"2027-03-01T10:0{minute}:00Z" for minute in range(4)))[::-1],
        # Two clocks that disagree do not reorder a conversation.
        {"messages": at(12, 9, 13, 10)},
    ],
)
def test_a_conversation_is_read_oldest_first(saved, record):
    assert as_chat(imported(saved("log.jsonl", lines(record))).run) == [SPOKEN]
