"""Logs as people have them give the same conversations."""

import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_messages, messages_to_dict

import attrition
from tests.support.logs import NO_SORRY, WITH_A_TOOL, as_chat, call, chat, imported, lines, said
from tests.support.runs import sessions_of, turns_of

REST = WITH_A_TOOL[5:]
LANGCHAIN = convert_to_messages([each | {"content": each["content"] or ""} for each in WITH_A_TOOL])
ARGUMENTS = {"name": "balance", "arguments": '{"account": 7}'}


def share_gpt(*pairs):
    rest = [("gpt", "It is 12 €."), ("human", "Why so low?"), ("gpt", "I am sorry."), ("human", "Bye")]
    turns = [{"from": who, "value": text} for who, text in (("human", "My balance?"), *pairs, *rest)]
    return {"system": "Be brief.", "conversations": turns}


FORMS = {
    "openai": {"messages": WITH_A_TOOL},
    "parts": [
        said("Developer", [{"type": "text", "text": "Be brief."}]),
        *WITH_A_TOOL[1:3],
        said("tool", [{"type": "text", "text": "12 €"}], tool_call_id="c1"),
        said("assistant", [{"type": "text", "text": "It is "}, {"type": "text", "text": "12 €."}], tool_calls=None),
        *REST,
    ],
    "legacy": [
        *WITH_A_TOOL[:2],
        said("assistant", None, function_call=ARGUMENTS),
        said("function", "12 €", name="balance"),
        *WITH_A_TOOL[4:],
    ],
    "sharegpt": share_gpt(("function_call", json.dumps(ARGUMENTS)), ("observation", "12 €")),
    "tagged": share_gpt(("gpt", f"<tool_call>{json.dumps(ARGUMENTS)}</tool_call>"), ("tool", "12 €")),
    "anthropic": {
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            WITH_A_TOOL[1],
            said(
                "assistant",
                [
                    {"type": "thinking", "thinking": "sorry", "signature": "x"},
                    {"type": "tool_use", "id": "c1", "name": "balance", "input": {"account": 7}},
                ],
            ),
            said("user", [{"type": "tool_result", "tool_use_id": "c1", "content": "12 €"}]),
            *WITH_A_TOOL[4:],
        ],
    },
    "dumpd": dumpd(LANGCHAIN),
    "messages_to_dict": {"chat_history": messages_to_dict(LANGCHAIN)},
    "model_dump": {"Messages": [each.model_dump() for each in LANGCHAIN]},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_conversation(saved, form):
    summary = imported(saved("log.jsonl", lines(FORMS[form])))
    assert json.loads(json.dumps(as_chat(summary.run)).replace("logged_call_1", "c1")) == [WITH_A_TOOL]
    assert [turn.outcome for turn in turns_of(summary.run)] == ["passed", "failed", "unplayed"]
    assert summary.complete and summary.usage == {} and attrition.replay(summary.run).divergence is None


TWO = [chat("Un café ?", "Voilà, très chaud."), chat("Merci", "De rien.")]
NAMED = [{"id": 7, "messages": each} for each in TWO]


@pytest.mark.parametrize(
    ("text", "encoding", "starts"),
    [
        (lines(*TWO), "utf-8-sig", [1, 2]),
        (lines(*NAMED).replace("\n", "\r\n\r\n"), "utf-16", [1, 3]),
        (f"```json\n# From the bank\n{lines(*TWO)}```", "utf-8", [3, 4]),
        (json.dumps(TWO), "utf-8", [1, 1]),
        (json.dumps(NAMED, indent=1), "utf-8", [2, 15]),
        (json.dumps({"version": 1, "conversations": NAMED, "tags": []}, indent=1), "utf-8", [4, 17]),
    ],
)
def test_each_layout_gives_the_same_sessions_with_their_lines(saved, monkeypatch, text, encoding, starts):
    monkeypatch.setattr("attrition.core.files.json_files._CHUNK", 7)
    run = imported(saved("log.json", text.encode(encoding))).run
    assert as_chat(run) == TWO
    assert [each.data["source"] for each in sessions_of(run)] == [f"log.json, line {line}" for line in starts]


def test_what_is_normal_in_a_log_is_kept_and_told(saved):
    image = {"type": "image_url", "image_url": {"url": "data:,x"}}
    untidy = [
        said("assistant", "Hello, sorry for the wait."),
        said("user", "Hi"),
        said("user", [{"type": "text", "text": "See this"}, image]),
        said("assistant", "I am sorry."),
        said("assistant", "Nice cat."),
        said("system", "The user is verified."),
        said("user", ""),
        said("assistant", None, tool_calls=[call("a", "note")]),
        said("assistant", "Noted."),
        said("user", "Transfer me"),
        said("assistant", None, tool_calls=[call("b", "transfer")]),
        said("tool", "done", tool_call_id="b"),
    ]
    summary = imported(saved("log.jsonl", lines(untidy, {"messages": []})))
    first, second, third = turns_of(summary.run)
    assert (first.user_message, first.answer) == ("Hi\n\nSee this\n[image]", "I am sorry.\n\nNice cat.")
    assert [each.role for each in second.messages] == ["system", "user", "assistant"]
    assert second.data["actions"][0]["name"] == "note"
    assert [each.outcome for each in (first, second, third)] == ["failed", "passed", "unscored"]
    assert summary.completed == 2 and sum(note.endswith(": 1 conversation.") for note in summary.notes) == 4
    assert attrition.replay(summary.run).divergence is None and not attrition.recheck(summary.run).changed
    written = as_chat(summary.run)
    assert as_chat(imported(saved("again.jsonl", lines(*({"messages": each} for each in written)))).run) == written


@pytest.mark.parametrize("content", ["", " ", None, [{"type": "thinking", "thinking": "Hm."}], "<think>Hm.</think>"])
def test_a_logged_reply_with_no_words_breaks_no_rule(saved, content):
    summary = imported(saved("log.jsonl", lines([said("user", "Hi"), said("assistant", content)])))
    assert turns_of(summary.run)[0].outcome == "unscored" and "no reply in words" in summary.notes[0]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (lines([said("user", "a"), said("moderator", "b")]), "message 2: the role 'moderator'"),
        (lines({"messages": [{"role": "user"}]}), "message 1: it has no content"),
        (lines([said("user", 5)]), "neither text nor a list"),
        (lines([said("user", "a"), said("tool", "b", tool_call_id="x")]), "no call before it"),
        (lines([said("assistant", "", tool_calls=[{}])]), "a tool call has no name"),
        (lines({"prompt": "a"}), "expected a list of messages"),
        ('{"messages": [{"role": "user", "cont\n', "not valid JSON"),
        ('{"messages": [\n', "not valid JSON"),
        ("[" * 5000 + "\n", "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_conversation_is_named_and_its_neighbours_are_read(saved, broken, cause):
    summary = imported(saved("log.jsonl", lines(NAMED[0]) + broken + lines(NAMED[1])))
    (left_out,) = summary.incomplete
    assert left_out.detail.startswith("log.jsonl, line 2: ") and cause in left_out.detail and summary.turns == 2


def test_no_run_is_made_if_every_conversation_is_broken(saved, refusal, tmp_path):
    file = saved("log.json", json.dumps([5] * 25, indent=0))
    message = refusal(attrition.import_logs, file, out=tmp_path / "run", standing_rules=[NO_SORRY])
    assert "line 21: " in message and "And 5 more." in message and not (tmp_path / "run").exists()


@pytest.mark.parametrize("text", ["", "[]"])
def test_a_file_with_no_conversation_is_refused(saved, refusal, text):
    assert refusal(imported, saved("log.json", text)) == "log.json: it holds no conversation."


def test_a_stray_byte_far_into_a_file_is_named(saved):
    file = saved("log.jsonl", lines(TWO[1], TWO[0]).encode("cp1252"))
    assert "line 2: byte 0xE9 is not UTF-8" in imported(file).incomplete[0].detail


def test_the_reference_conversations_import(shared_data, tmp_path):
    file = shared_data / "system-prompts" / "conversations.jsonl"
    written = [json.loads(line)["messages"] for line in file.read_text("utf-8").splitlines()]
    rules = [{"id": "forbidden", "args": ["sorry"]}]
    summary = attrition.import_logs(file, out=tmp_path / "run", standing_rules=rules)
    assert summary.completed == len(written)
    assert summary.turns == sum(each["role"] == "assistant" for messages in written for each in messages)
