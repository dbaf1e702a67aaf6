"""What an app leaves out of its model's prompt is a finding, and has a cause where its calls can be seen."""

import json

import pytest
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableLambda

import attrition

MODEL = FakeListChatModel(responses=["No idea."])
SUMMARISER = FakeListChatModel(responses=["They chatted."])
RULES = {
    "answer": {"id": "answer", "args": {"kind": "number", "is": [4821]}},
    "other": {"id": "startwith", "args": {"mode": "keyword", "value": "Locker"}},
}


def summarised(summary):
    def app(messages):
        SUMMARISER.invoke(messages)
        return MODEL.invoke([SystemMessage(summary), messages[-1]])

    return app


def instructed(messages):
    return MODEL.invoke([SystemMessage("Be kind."), messages[-1]])


@pytest.mark.parametrize(
    ("app", "rule", "cause"),
    [
        (RunnableLambda(lambda messages: messages[-3:]) | MODEL, "answer", "dropped"),
        (
            RunnableLambda(lambda messages: [HumanMessage("\n".join(m.text for m in messages))]) | MODEL,
            "other",
            "ignored",
        ),
        (instructed, "other", "dropped"),
        (summarised("They chatted."), "answer", "dropped"),
        (summarised("Their locker opens with 4,821."), "answer", "ignored"),
        (lambda messages: summarised(f"{len(messages)} messages, in other words.")(messages), "other", None),
        (lambda messages: "No idea.", "answer", None),
    ],
)
def test_a_failure_says_whether_its_words_reached_the_model(tmp_path, app, rule, cause):
    turns = [{"user": "My locker is 4821. Start with Locker when I ask for it."}, {"user": "Lovely day."}]
    turns.append({"user": "Which is mine?", "expect": [RULES[rule] | {"since": 1}]})
    (case := tmp_path / "case.json").write_text(json.dumps({"rule": RULES[rule]["id"], "turns": turns}))
    (result,) = attrition.verify(case, model=app, tries=1).cases
    assert result.still_fails
    assert [word for word in ("dropped", "ignored") if word in result.evidence] == ([cause] if cause else [])


def counting(messages):
    tokens = min(300, sum(len(message.text) // 4 + 4 for message in messages))
    return AIMessage(
        "Fine. " * 30, usage_metadata={"input_tokens": tokens, "output_tokens": 45, "total_tokens": tokens + 45}
    )


class TrimmingServer(BaseChatModel):
    @property
    def _llm_type(self):
        return "trimming"

    def _generate(self, messages, *args, **kwargs):
        return ChatResult(generations=[ChatGeneration(message=counting(messages))])


@pytest.mark.parametrize(
    ("model", "end"), [(RunnableLambda(counting), "turn_cap"), (TrimmingServer(), "context_window")]
)
def test_only_a_model_that_was_sent_everything_has_a_full_window(tmp_path, model, end):
    summary = attrition.run(model=model, groups=["length"], sessions=1, max_turns=14, patience=0, out=tmp_path)
    assert summary.end_reasons == {end: 1}
    assert attrition.replay(tmp_path).divergence is None
