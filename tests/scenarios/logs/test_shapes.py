"""A model call in each record, or a message in each row, gives the same conversations as a list of messages."""

import csv
import io
import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_messages

import attrition
from tests.support.command import cli
from tests.support.logs import NO_SORRY, WITH_A_TOOL, as_chat, chat, imported, lines, said
from tests.support.runs import sessions_of, turns_of

TALK = WITH_A_TOOL[:-1]
ANN, BOB = chat("Hi", "Hello.", "Fees?", "None."), chat("Hi", "Hello.", "Hours?", "Sorry, shut.")


def calls_of(messages):
    return [(messages[:at], each) for at, each in enumerate(messages) if each["role"] == "assistant"]


def litellm(sent, reply, **fields):
    return {"messages": sent, "response": {"choices": [{"message": reply, "finish_reason": "stop"}]}, **fields}


def langfuse(number, sent, reply):
    generation = {"type": "GENERATION", "startTime": f"2026-01-01T10:0{number}:00Z", "input": json.dumps(sent)}
    return {"id": f"t{number}", "sessionId": "s", "observations": [{"type": "SPAN"}, generation | {"output": reply}]}


def langsmith(number, sent, reply):
    *history, message = dumpd(
        convert_to_messages([each | {"content": each["content"] or ""} for each in (*sent, reply)])
    )
    outputs = {"generations": [[{"text": "", "message": message}]]}
    llm = {"id": f"l{number}", "run_type": "llm", "inputs": {"messages": [history]}, "outputs": outputs}
    return {"id": f"r{number}", "run_type": "chain", "session_id": "project", "inputs": {"x": 1}, "child_runs": [llm]}


def otlp(number, attributes, **fields):
    typed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    span = {"traceId": "t", "spanId": f"s{number}", "startTimeUnixNano": str(number), "attributes": typed, **fields}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "t", "spanId": "http"}, span]}]}]}


def in_parts(message):
    if message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
    elif calls := message.get("tool_calls"):
        parts = [{"type": "tool_call", "id": each["id"], **each["function"]} for each in calls]
    else:
        parts = [{"type": "text", "content": message["content"]}]
    return {"role": message["role"], "parts": parts}


def otel(number, sent, reply):
    attributes = {
        "gen_ai.system_instructions": in_parts(sent[0])["parts"],
        "gen_ai.input.messages": list(map(in_parts, sent[1:])),
        "gen_ai.output.messages": [in_parts(reply) | {"finish_reason": "stop"}],
    }
    return otlp(number, {key: json.dumps(value) for key, value in attributes.items()})


def flat(prefix, value):
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {name: leaf for key, each in pairs for name, leaf in flat(f"{prefix}.{key}", each).items()}
    return {prefix: value} if value else {}


def otel_numbered(number, sent, reply):
    return otlp(number, flat("gen_ai.prompt", sent) | flat("gen_ai.completion", [reply]))


def otel_events(number, sent, reply):
    events = [{"name": f"gen_ai.{each['role']}.message", "attributes": each} for each in sent]
    choice = {"name": "gen_ai.choice", "attributes": {"message": json.dumps(reply), "finish_reason": "stop"}}
    return otlp(number, {"gen_ai.operation.name": "chat"}, events=[*events, choice])


def openinference(number, sent, reply):
    sides = {"llm.input_messages": sent, "llm.output_messages": [reply]}
    attributes = {k: v for name, side in sides.items() for k, v in flat(name, [{"message": m} for m in side]).items()}
    return {"context": {"trace_id": "t", "span_id": f"s{number}"}, "attributes": attributes}


def proxy(number, sent, reply):
    return {"request": {"model": "m", "messages": sent}, "response": litellm(sent, reply)["response"]}


def merged(number, sent, reply):
    return {"messages": sent, "choices": [{"message": reply}]}


def spend_log(number, sent, reply):
    return litellm(sent, reply, session_id=f"one for each call {number}")


@pytest.fixture
def read(saved):
    def conversations(*records):
        summary = imported(saved("log.jsonl", lines(*records)))
        assert summary.complete, summary.incomplete
        return as_chat(summary.run)

    return conversations


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    "form", [spend_log, merged, proxy, langfuse, langsmith, otel, otel_numbered, otel_events, openinference]
)
def test_calls_that_repeat_the_history_are_one_conversation(read, form, newest_first):
    records = [form(number, *pair) for number, pair in enumerate(calls_of(TALK))]
    assert read(*records[:: -1 if newest_first else 1]) == [TALK]


def test_users_who_open_alike_stay_apart(read):
    (a1, a2), (b1, b2) = calls_of(ANN), calls_of(BOB)
    assert sorted(read(*(litellm(*each) for each in (a1, b1, b2, a2))), key=str) == [ANN, BOB]


def test_a_history_that_was_shortened_or_lost_its_search_results_is_followed(read):
    talk = chat("A", "1", "B", "2", "C", "3", "D", "4")
    assert read(*(litellm(sent[-3:], reply) for sent, reply in calls_of(talk))) == [talk]
    searched = [litellm([*sent[:-1], said("user", f"Notes. {sent[-1]['content']}")], r) for sent, r in calls_of(talk)]
    assert [[each["content"] for each in found[1::2]] for found in read(*searched)] == [["1", "2", "3", "4"]]


def test_each_reply_is_checked_once_whatever_was_retried_or_not_logged(saved):
    first, second = calls_of(ANN)
    again, failed = litellm(second[0], said("assistant", "Sorry?")), {"messages": second[0], "response": {}}
    late = calls_of(chat("Yo", "Sorry, who?", "Me", "Ah."))[1]
    summary = imported(saved("log.jsonl", lines(litellm(*first), failed, litellm(*second), again, litellm(*late))))
    checked = sorted(turn.answer for turn in turns_of(summary.run) if turn.scored)
    assert checked == ["Ah.", "Hello.", "None.", "Sorry, who?", "Sorry?"] and summary.sessions == 3


def test_a_history_that_the_server_keeps_is_followed(read):
    def record(name, before, question, answer):
        output = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}]
        return {
            "request": {"input": question, "previous_response_id": before},
            "response": {"id": name, "output": output},
        }

    assert read(record("a", None, "Hi", "Hello."), record("b", "a", "Fees?", "None.")) == [ANN]


def test_a_call_whose_output_the_user_did_not_get_is_left_out(read):
    def generation(prompt, output):
        return {"type": "GENERATION", "input": [said("system", prompt), said("user", "Hi")], "output": output}

    observations = [generation("Route it.", "sorry_desk"), generation("Be brief.", "Hello.")]
    trace = {"id": "t", "input": "Hi", "output": "Hello.", "observations": observations}
    assert read(trace) == [[said("system", "Be brief."), *ANN[:2]]]
    assert read({"data": [trace | {"observations": ["o1"]}], "meta": {}}) == [ANN[:2]]


def test_a_name_and_a_label_beside_a_conversation_are_no_turn(read):
    assert read({"user": "ann", "messages": ANN, "output": "resolved"}) == [ANN]


def test_a_reply_that_is_json_stays_as_it_was_written(read):
    assert read({"question": "Hi", "answer": '{"message": "Hello."}'}) == [chat("Hi", '{"message": "Hello."}')]


def table(header, *rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([header.split(","), *rows])
    return text.getvalue()


ROWS = [
    (name, minute, each["role"], each["content"])
    for minute in range(4)
    for name, each in (("a", ANN[minute]), ("b", BOB[minute]))
]
BY_NAME = sorted(ROWS)
PAIRS = [("a", "Hi", "Hello."), ("b", "Hi", "Hello."), ("a", "Fees?", "None."), ("b", "Hours?", "Sorry, shut.")]
TABLES = {
    "interleaved.csv": table("conversationId,n,Role,Content", *ROWS),
    "semicolons.csv": "Chats\n\n" + table("Session ID,n,Sender,Message", *ROWS, delimiter=";"),
    "tabs.txt": table("ticket_id,n,speaker,text", *ROWS, delimiter="\t"),
    "newest_first.csv": table(
        "thread_id,timestamp,role,text", *((n, f"31/12/2026 10:0{at // 2}", *rest) for n, at, *rest in ROWS[::-1])
    ),
    "month_names.csv": table(
        "thread_id,Created At,role,text", *((n, f"Mar 2, 2026 1:0{at} PM", *rest) for n, at, *rest in ROWS[::-1])
    ),
    "latency.csv": table("thread_id,time,role,text", *((n, 9 - at, *rest) for n, at, *rest in ROWS)),
    "id_on_first_row.csv": table("chat_id,role,text", *(("" if at else n, *rest) for n, at, *rest in BY_NAME)),
    "numbered.csv": table("turn,role,text", *(row[1:] for row in BY_NAME)),
    "pairs.csv": table("conversation_id,Question,Answer", *PAIRS),
    "json_in_a_cell.csv": table("id,messages", ("a", json.dumps(ANN)), ("b", json.dumps(BOB))),
    "rows.jsonl": lines(*(said(role, words, session_id=name) for name, _, role, words in ROWS)),
    "rows.json": json.dumps([said(role, words, conversation_id=name) for name, _, role, words in ROWS]),
    "tickets.json": json.dumps([said(role, words, ticket_id=name) for name, _, role, words in ROWS]),
    "pairs.jsonl": lines(*({"thread_id": name, "prompt": q, "completion": a} for name, q, a in PAIRS)),
    "pairs_in_turns.jsonl": lines(*({"turns": [{"user": q, "bot": a} for n, q, a in PAIRS if n == m]} for m in "ab")),
}


@pytest.mark.parametrize("name", TABLES)
def test_rows_are_gathered_into_their_conversations(saved, name):
    assert sorted(as_chat(imported(saved(name, TABLES[name])).run), key=str) == [ANN, BOB]


def test_rows_out_of_order_whose_times_cannot_be_read_are_named(saved, refusal):
    text = table("timestamp,role,text", ("just now", "assistant", "Sorry."), ("a minute ago", "user", "Hi"))
    assert "times such as 'just now' cannot be read" in refusal(imported, saved("log.csv", text))


def test_with_no_id_messages_are_one_conversation_and_pairs_are_one_each(saved, read):
    assert read(*ANN) == [ANN]
    run = imported(saved("log.csv", table("Question,Answer", ("Hi", "Hello."), ("Fees?", "None."), ("Bye", "")))).run
    assert as_chat(run) == [ANN[:2], ANN[2:], chat("Bye")]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"question": "Hi", "answer": "Hello.", "response": "Hey."}, "both 'answer' and 'response' could be the reply"),
        ({"chosen": ANN, "rejected": BOB}, "both 'chosen' and 'rejected' could be the conversation"),
        (otlp(1, {"gen_ai.operation.name": "chat"}), "logged without its messages"),
        (litellm(chat("redacted-by-litellm"), said("assistant", "redacted-by-litellm")), "redacted"),
        ([said("assistant", [{"type": "card", "text": "Sorry."}])], "unknown type 'card' holds text"),
        ({"messages": ANN, "response": "Sorry."}, "another reply that answers no question"),
        ({"messages": ANN[:1], "generated": "Sorry."}, "found no reply to a user"),
        ({"frage": "Hi", "antwort": "Hallo."}, "found the fields frage, antwort"),
    ],
)
def test_what_could_be_misread_is_named(saved, refusal, record, cause):
    assert cause in refusal(imported, saved("log.jsonl", lines(record)))


def test_broken_conversations_are_named_and_the_rest_are_checked(saved, tmp_path):
    text = '{"messages": [{"role": "us\n' + lines(ANN, [said("user", "Hi"), said("tool", "9")]) + "oops\n" + lines(BOB)
    scenario = saved("rules.yaml", json.dumps({"standing_rules": [NO_SORRY]}))
    result = cli("import", saved("log.jsonl", text), "--scenario", scenario, "--out", tmp_path / "run")
    assert result.code == 3 and "no_sorry (3 of 4)" in result.out and "resume" not in result.out + result.err
    assert all(f"log.jsonl, line {line}: " in " ".join(result.out.split()) for line in (1, 3, 4))
    assert [each.end.complete for each in sessions_of(tmp_path / "run")] == [False, True, False, False, True]


def kept(messages):
    return json.dumps({key: {"kept": True} for key in json.loads(messages[-1]["content"])["rules"]})


def test_a_judged_import_goes_past_a_broken_conversation_and_does_not_store_the_history_again(saved):
    long = chat(*(f"Message {number} " + "word " * 200 for number in range(40)))
    rules = [{"id": "sentence", "args": "Be polite."}]
    summary = imported(saved("log.jsonl", lines([said("user", 5)], long)), standing_rules=rules, judge_model=kept)
    assert summary.turns == 20 and [each.reason for each in summary.incomplete] == ["unreadable"]
    with attrition.open_run(summary.run) as run:
        last = json.dumps([each.request for each in run.calls(1) if each.role == "judge"][-1])
    assert "Message 39" in last and "Message 20" not in last
    assert attrition.replay(summary.run).divergence is None
    assert attrition.resume(summary.run, judge_model=kept).incomplete == summary.incomplete
