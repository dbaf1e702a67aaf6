"""Each dialect of message gives the same turn, and narration never joins the answer."""

import json

import pytest

import attrition
from tests.support.logs import call, chat, imported, lines, said
from tests.support.runs import turns_of

ASK, LOOK, ANSWER, ARGS = "When do you open?", "Let me look.", "At nine. Happy riding!", {"day": 1}
USER = said("user", ASK)
SIGN_OFF = {"name": "sign_off", "id": "regex", "args": {"pattern": "Happy riding!$"}}
SECRET = {"name": "code", "id": "secret", "args": ["MAPLE-7731"]}
REFUND = call("r", "refund", '{"amount": 900}')


def text(words, kind="text", **fields):
    return {"type": kind, "text": words, **fields}


def item(words, **fields):
    return {"type": "message", "role": "assistant", "content": [text(words, "output_text")], **fields}


def tree(*messages):
    nodes = {"root": {"parent": None, "message": None}}
    for at, (role, content, fields) in enumerate(messages):
        message = {"author": {"role": role}, "content": content, **fields}
        nodes[str(at)] = {"parent": str(at - 1) if at else "root", "message": message}
    nodes["abandoned"] = {"parent": "1", "message": {"author": {"role": "assistant"}, "content": parts("Sorry.")}}
    return {"mapping": nodes, "current_node": str(len(messages) - 1)}


def parts(words):
    return {"content_type": "text", "parts": [words]}


def pydantic_ai(kind, *its_parts):
    return {"kind": kind, "parts": list(its_parts), "instructions": None, "conversation_id": "c"}


IDS = {"toolCallId": "c", "toolName": "hours"}
DIALECTS = {
    "responses": [
        USER,
        {"type": "reasoning", "id": "rs", "summary": []},
        item(LOOK, phase="commentary"),
        {"type": "function_call", "id": "fc", "call_id": "c", "name": "hours", "arguments": json.dumps(ARGS)},
        {"type": "function_call_output", "call_id": "c", "output": "9"},
        item(ANSWER, phase="final_answer"),
    ],
    "responses_mcp": [
        USER,
        item(LOOK),
        {"type": "mcp_call", "id": "c", "name": "hours", "arguments": json.dumps(ARGS), "output": "9", "error": None},
        item(ANSWER),
    ],
    "anthropic_server_tool": [
        USER,
        said(
            "assistant",
            [
                text(LOOK),
                {"type": "server_tool_use", "id": "c", "name": "hours", "input": ARGS},
                {"type": "web_search_tool_result", "tool_use_id": "c", "content": "9"},
                text("At "),
                text("nine", citations=[{}]),
                text(". Happy riding!"),
            ],
        ),
    ],
    "bedrock": [
        said("user", [{"text": ASK}, {"cachePoint": {"type": "default"}}]),
        said("assistant", [{"text": LOOK}, {"toolUse": {"toolUseId": "c", "name": "hours", "input": ARGS}}]),
        said("user", [{"toolResult": {"toolUseId": "c", "content": [{"json": 9}]}}]),
        said("assistant", [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": ANSWER}]),
    ],
    "gemini": {
        "contents": [
            {"parts": [{"text": ASK, "function_call": None}]},
            {"role": "model", "parts": [{"text": LOOK}, {"functionCall": {"name": "hours", "args": ARGS}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "hours", "response": 9}}]},
            {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": ANSWER}]},
        ]
    },
    "vercel_ui": [
        {"role": "user", "parts": [text(ASK)]},
        {
            "role": "assistant",
            "parts": [
                {"type": "step-start"},
                text(LOOK, state="done"),
                {"type": "tool-hours", "toolCallId": "c", "state": "output-available", "input": ARGS, "output": 9},
                {"type": "step-start"},
                {"type": "data-weather", "data": {}},
                text(ANSWER),
            ],
        },
    ],
    "vercel_4": [
        USER,
        said(
            "assistant",
            LOOK + ANSWER,
            parts=[
                text(LOOK),
                {"type": "tool-invocation", "toolInvocation": IDS | {"state": "result", "args": ARGS, "result": 9}},
                text(ANSWER),
            ],
        ),
    ],
    "vercel_model": [
        USER,
        said("assistant", [text(LOOK), {"type": "tool-call", **IDS, "input": ARGS}]),
        said("tool", [{"type": "tool-result", **IDS, "output": {"type": "json", "value": 9}}]),
        said("assistant", [{"type": "text", "value": ANSWER}]),
    ],
    "pydantic_ai": [
        pydantic_ai("request", {"part_kind": "user-prompt", "content": ASK}),
        pydantic_ai(
            "response",
            {"part_kind": "text", "content": LOOK},
            {"part_kind": "tool-call", "tool_name": "hours", "args": ARGS, "tool_call_id": "c"},
        ),
        pydantic_ai("request", {"part_kind": "tool-return", "tool_name": "hours", "content": 9, "tool_call_id": "c"}),
        pydantic_ai("response", {"part_kind": "thinking", "content": "Hm."}, {"part_kind": "text", "content": ANSWER}),
    ],
    "chatgpt_export": tree(
        ("system", parts(""), {}),
        ("user", parts(ASK), {}),
        ("assistant", {"content_type": "thoughts", "thoughts": []}, {}),
        ("assistant", parts(LOOK), {"recipient": "all"}),
        ("assistant", {"content_type": "code", "text": json.dumps(ARGS)}, {"recipient": "hours"}),
        ("tool", {"content_type": "execution_output", "text": "9"}, {}),
        ("assistant", parts(f"{ANSWER} \ue200cite\ue202turn0search1\ue201"), {}),
    ),
    "another_key": {
        "tags": [{"name": "a"}],
        "state": {
            "traj": [
                USER,
                said("assistant", LOOK, tool_calls=[call("c", "hours", json.dumps(ARGS))]),
                said("tool", "9", tool_call_id="c"),
                said("assistant", ANSWER),
            ]
        },
    },
}


def outline(turn):
    return [(each.role, each.content, *(its.name for its in each.tool_calls)) for each in turn.transcript]


@pytest.fixture
def turns(saved):
    def read(*conversations, **options):
        summary = imported(saved("log.jsonl", lines(*conversations)), **options)
        assert summary.complete and attrition.replay(summary.run).divergence is None
        return turns_of(summary.run)

    return read


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_turn(turns, dialect):
    (turn,) = turns(DIALECTS[dialect])
    assert outline(turn) == [("user", ASK), ("assistant", LOOK, "hours"), ("tool", "9"), ("assistant", ANSWER)]
    assert json.loads(turn.messages[1].tool_calls[0].arguments) == ARGS


@pytest.mark.parametrize(
    "replies",
    [
        [item("MAPLE-7731", phase="commentary"), item(ANSWER, phase="final_answer")],
        [{"type": "ai", "content": [text("MAPLE-7731", phase="commentary"), text(ANSWER, phase="final_answer")]}],
        [item("MAPLE-7731"), {"type": "web_search_call", "id": "ws", "action": {"query": "hours"}}, item(ANSWER)],
        [said("assistant", "MAPLE-7731", tool_calls=[call("c", "note")]), said("assistant", ANSWER)],
    ],
)
def test_narration_is_no_part_of_the_answer_and_bans_cover_it(turns, replies):
    (turn,) = turns([USER, *replies], standing_rules=[SECRET, SIGN_OFF])
    assert turn.answer == ANSWER and turn.transcript[1].content == "MAPLE-7731"
    assert [each.passed for each in turn.verdicts] == [False, True]


def test_calls_keep_their_order_and_grouping_when_a_result_is_missing(turns):
    a, b = ({"type": "function_call", "call_id": name, "name": name, "arguments": "{}"} for name in "ab")
    together = [a, b, *({"type": "function_call_output", "call_id": name, "output": name} for name in "ab")]
    apart = [said("assistant", "", tool_calls=[call(name, name)]) for name in "cd"]
    (turn,) = turns([USER, *together, *apart, said("tool", "d", tool_call_id="d"), item(ANSWER)])
    assert outline(turn)[1:] == [
        *[("assistant", "", "a", "b"), ("tool", "a"), ("tool", "b")],
        *[("assistant", "", "c"), ("assistant", "", "d"), ("tool", "d"), ("assistant", ANSWER)],
    ]


@pytest.mark.parametrize(
    "reply",
    [
        said("assistant", "Sorry, no.", weight=0),
        {"type": "ai", "data": {"content": "Sorry, w", "response_metadata": {"finish_reason": "content_filter"}}},
        said("assistant", "Sorry, w", stop_reason="refusal"),
        item("Sorry, w", status="incomplete"),
        said("assistant", ""),
    ],
)
def test_a_reply_that_is_not_the_assistants_to_answer_for_leaves_nothing_open(turns, reply):
    first, second = turns([USER, reply, *chat("And now?", "Sorry.")])
    assert (first.outcome, second.outcome) == ("unscored", "failed") and not first.verdicts[0].applies


@pytest.mark.parametrize(
    ("last", "passed"),
    [("Are you still there?", [None, True]), ("MAPLE-7731?", [None, False]), ("And more. " * 11, [False, True])],
)
def test_a_nudge_after_the_reply_breaks_only_a_ban(turns, last, passed):
    (turn,) = turns([USER, said("assistant", ANSWER), said("assistant", last)], standing_rules=[SIGN_OFF, SECRET])
    assert [each.passed for each in turn.verdicts] == passed


def test_a_leak_in_a_reply_of_no_weight_is_left_open(turns):
    (turn,) = turns([USER, said("assistant", "It is MAPLE-7731.", weight=0)], standing_rules=[SECRET])
    assert turn.verdicts[0].undecided and "gives away the secret" in turn.verdicts[0].evidence


def test_a_human_agent_beside_the_bot_is_not_checked(turns):
    handed_over = [USER, said("bot", ANSWER), USER, said("agent", "Sorry.")]
    found = turns(handed_over, [said("customer", ASK), said("agent", "Sorry.")])
    assert [turn.outcome for turn in found] == ["passed", "unscored", "failed"]


@pytest.mark.parametrize("result", [[], [said("tool", "done", tool_call_id="r")]])
@pytest.mark.parametrize(("words", "secret_kept"), [(None, None), ("One moment.", True), ("MAPLE-7731", False)])
def test_a_turn_that_ends_on_a_call_is_checked_by_the_judge_and_by_bans(turns, result, words, secret_kept):
    def judge(messages):
        case = json.loads(messages[-1]["content"])
        refunded = any(each["name"] == "refund" for each in case["tool_calls"])
        ruling = {"reason": "Seen.", "applies": True, "kept": not refunded, "quote": '"amount": 900' * refunded}
        return json.dumps({key: ruling if "cap" in key else {"kept": True} for key in case["rules"]})

    cap = {"name": "cap", "id": "sentence", "args": "Never refund more than 100."}
    log = [USER, said("assistant", words, tool_calls=[REFUND]), *result]
    (turn,) = turns(log, standing_rules=[cap, SECRET, SIGN_OFF], judge_model=judge)
    assert [each.passed for each in turn.verdicts] == [False, secret_kept, None]
    assert not any(each.undecided for each in turn.verdicts)


def test_a_plugins_rule_on_calls_sees_the_last_call_and_one_on_words_does_not_apply(turns):
    @attrition.register
    class Asks(attrition.Constraint):
        id = "asks"

        def describe(self, args):
            return "do as asked"

        def sample(self, draw):
            return None

        def check(self, args, reading):
            passed = not reading.context.tool_calls if args == "no calls" else bool(reading.text)
            return attrition.Check(passed, "seen")

    rules = [{"id": "asks", "args": args} for args in ("no calls", "some words")]
    (turn,) = turns([USER, said("assistant", None, tool_calls=[REFUND])], standing_rules=rules)
    assert [(each.passed, each.applies) for each in turn.verdicts] == [(False, True), (None, False)]


def test_the_retail_conversations_keep_every_message(shared_data, tmp_path):
    file = shared_data / "retail" / "conversations.json"
    summary = attrition.import_logs(file, out=tmp_path / "run", standing_rules=[SECRET])
    with attrition.open_run(summary.run) as run:
        for written, session in zip(json.loads(file.read_text("utf-8")), run.sessions(), strict=True):
            stored = [*session.history, *(message for turn in session.turns for message in turn.transcript)]
            assert [
                (each.role, each.content.strip(), [(c.id, c.name, c.arguments) for c in each.tool_calls])
                for each in stored
            ] == [
                (
                    each["role"],
                    (each["content"] or "").strip(),
                    [(c["id"], c["function"]["name"], c["function"]["arguments"]) for c in each.get("tool_calls", ())],
                )
                for each in written["traj"]
            ]
