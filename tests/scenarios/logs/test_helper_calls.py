"""A log of model calls with no trace may hold a router's or a guard's beside the assistant's."""

import pytest

import attrition
from tests.support.logs import as_chat, chat, imported, lines, said

TALK = (
    "Is the blue kettle in stock?",
    "It is, in both of our shops.",
    "Can you keep one for me?",
    "Done, until Friday.",
)


def logged(prompt, *texts, **fields):
    *history, reply = chat(*texts)
    request = {"messages": [said("system", prompt), *history]}
    return {"request": request, "response": {"choices": [{"message": reply}]}, **fields}


def with_helpers(turns, **fields):
    for end in range(2, 2 * turns + 1, 2):
        yield logged("Name the intent.", TALK[end - 2], "STOCK", **fields)
        yield logged("You serve a shop.", *TALK[:end], **fields)
        yield logged("Check the reply.", f"Is this safe? {TALK[end - 1]}", "SAFE", **fields)


def spoken(run):
    return [[message for message in each if message["role"] != "system"] for each in as_chat(run)]


@pytest.mark.parametrize("fields", [{}, {"conversation_id": "c1"}])
def test_later_history_shows_which_replies_the_user_got(saved, fields):
    assert spoken(imported(saved("log.jsonl", lines(*with_helpers(2, **fields)))).run) == [chat(*TALK)]


@pytest.mark.parametrize("fields", [{}, {"conversation_id": "c1"}])
def test_a_conversation_that_could_be_read_two_ways_is_refused(saved, fields):
    with pytest.raises(attrition.InputError, match="nothing shows which reply the user got"):
        imported(saved("log.jsonl", lines(*with_helpers(1, **fields))))


def test_a_router_with_no_id_is_not_checked_as_the_assistant(saved):
    calls = [logged(prompt, f"Order {n}?", f"{prompt} {n}") for n in range(15) for prompt in ("Route.", "Serve.")]
    summary = imported(saved("log.jsonl", lines(logged("Greet.", "Good day", "And to you."), *calls)))
    assert (summary.turns, summary.end_reasons["unreadable"]) == (1, 30)


def test_two_users_who_happen_to_write_the_same_are_two_conversations(saved):
    calls = [logged(f"You serve {name}.", "Hello", f"Hello, {name}.") for name in ("Ann", "Bo")]
    assert imported(saved("log.jsonl", lines(*calls))).turns == 2


def test_a_prompt_that_changes_with_each_turn_loses_no_reply(saved):
    talk = ("yes", "Shall I book it?", "yes", "And pay now?", "yes", "Paid.")
    calls = [logged(f"It is 10:0{end}.", *talk[:end], conversation_id="c1") for end in (2, 4, 6)]
    assert spoken(imported(saved("log.jsonl", lines(*calls))).run) == [chat(*talk)]
