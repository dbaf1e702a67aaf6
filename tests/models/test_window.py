"""Servers that answer 200 though their context window is full."""

import json
import re
from random import Random

import pytest

import attrition
from attrition.core.records import Message, Reply, Usage
from attrition.models.window import TrimWatch
from tests.support.command import cli
from tests.support.runs import at, sessions_of, turns_of
from tests.support.server import Raw, completion

ANSWER = "Here is a plain answer of some length, which says little and says it slowly. " * 4


def tokens(*texts):
    return sum(len(re.findall(r"\w{1,7}|[^\w\s]", text)) + 4 for text in texts)


def counted(prompt, written=None, finish="stop", **more):
    response = completion(ANSWER, finish)
    response.body["usage"] = {"prompt_tokens": prompt, "completion_tokens": written or tokens(ANSWER) - 3, **more}
    return response


def whole(request):
    return tokens(*(message["content"] for message in request.messages))


def fitted(texts, window):
    """The tokens that are left once the oldest messages are dropped."""
    while len(texts) > 1 and tokens(*texts) > window:
        texts = texts[1:]
    return tokens(*texts)


def trimming(request):
    return counted(fitted([message["content"] for message in request.messages], 512))


def test_no_turn_is_scored_that_the_model_saw_only_part_of(tmp_path, serve):
    server = serve(trimming)
    summary = attrition.run(**at(server, sessions=1, max_turns=12), out=tmp_path)
    fitting = sum(whole(request) <= 512 for request in server.requests)
    assert (summary.end_reasons, summary.turns) == ({"context_window": 1}, fitting)
    for words in (sessions_of(tmp_path)[0].detail, " ".join(summary.notes)):
        assert "OLLAMA_CONTEXT_LENGTH" in words and "assistant.trims_history: true" in words
    assert "trims_history" in cli("score", tmp_path).out and cli("replay", tmp_path).code == 0


def test_a_resumed_session_ends_where_an_unbroken_one_does(tmp_path, serve):
    options = at(serve(trimming), sessions=1, max_turns=12)
    attrition.run(**options, out=tmp_path / "whole")
    assert not attrition.run(**options, max_tokens_total=700, out=tmp_path / "parts").complete
    attrition.resume(tmp_path / "parts", max_tokens_total=10**6)
    assert sessions_of(tmp_path / "parts") == sessions_of(tmp_path / "whole")


def test_trimming_can_be_part_of_what_is_tested(tmp_path, serve):
    (scenario := tmp_path / "scenario.yaml").write_text("assistant: {trims_history: true}")
    summary = attrition.run(scenario, **at(serve(trimming), sessions=1, max_turns=8), out=tmp_path / "run")
    assert (summary.end_reasons, summary.turns) == ({"turn_cap": 1}, 8)


def only_the_new(request):
    return tokens(request.messages[-1]["content"])


def cached_apart(request):
    cached = whole(request) // 256 * 256
    return counted(whole(request) - cached, prompt_tokens_details={"cached_tokens": cached})


@pytest.mark.parametrize(
    "respond",
    [
        pytest.param(lambda request: counted(whole(request)), id="whole"),
        pytest.param(lambda request: counted(300), id="constant"),
        pytest.param(lambda request: counted(0), id="zero"),
        pytest.param(lambda request: completion(ANSWER, usage=False), id="missing"),
        pytest.param(lambda request: counted(only_the_new(request)), id="cache not counted"),
        pytest.param(
            lambda request: counted((only_the_new if len(request.messages) > 8 else whole)(request)), id="late cache"
        ),
        pytest.param(cached_apart, id="cache counted apart"),
        pytest.param(lambda request: counted(whole(request), 900), id="hidden reasoning"),
    ],
)
def test_counts_that_show_no_trimming_raise_no_alarm(tmp_path, serve, respond):
    summary = attrition.run(**at(serve(respond), sessions=1, max_turns=8), out=tmp_path)
    assert (summary.end_reasons, summary.turns) == ({"turn_cap": 1}, 8)


class PrefixCache:
    """Counts only what it has not seen, in whole blocks. It stores the first `most` tokens, and takes `lag` calls."""

    def __init__(self, block, lag=0, most=10**9, window=10**9):
        self.block, self.lag, self.most, self.window, self.seen = block, lag, most, window, []

    def __call__(self, request):
        texts = [message["content"] for message in request.messages]
        if tokens(*texts) > self.window:
            return counted(fitted(texts, self.window))
        stored = self.seen[: max(0, len(self.seen) - self.lag)]
        cached = max((tokens(*each) for each in stored if texts[: len(each)] == each), default=0)
        self.seen.append(texts)
        return counted(tokens(*texts) - min(cached, self.most) // self.block * self.block)


@pytest.mark.parametrize("cache", [(16,), (64,), (128,), (256,), (64, 3), (1, 4, 300)])
def test_a_cache_that_is_left_out_of_the_count_does_not_end_a_session(tmp_path, serve, cache):
    server = serve(PrefixCache(*cache))
    summary = attrition.run(**at(server, sessions=1, max_turns=12), out=tmp_path)
    assert (summary.end_reasons, summary.turns) == ({"turn_cap": 1}, 12)
    assert summary.usage["assistant"].calls == len(server.requests) and cli("replay", tmp_path).code == 0


def test_a_server_that_caches_is_still_seen_to_trim(tmp_path, serve):
    server = serve(PrefixCache(256, window=1500))
    assert attrition.run(**at(server, sessions=1, max_turns=25), out=tmp_path).end_reasons == {"context_window": 1}
    trimmed = [request for request in server.requests if whole(request) > 1500 and len(request.messages) > 3]
    assert max(turn.number for turn in turns_of(tmp_path) if turn.scored) <= len(trimmed[0].messages) // 2


def first_turn_in_doubt(sizes, counts):
    """`sizes` are the words of each user message and reply."""
    watch, messages = TrimWatch(direct=True), []
    for turn, (asked, answered) in enumerate(sizes, 1):
        messages.append(Message(role="user", content="words " * asked))
        usage = Usage(input_tokens=counts([each.content for each in messages]), output_tokens=answered + 1)
        if overflow := watch.overflow(turn, messages, Reply(text="words " * answered, usage=usage)):
            return overflow.since
        messages.append(Message(role="assistant", content="words " * answered))
    return None


@pytest.mark.parametrize(
    ("counts", "size"), [([42, 181, 310, 461, 453, 477, 464], (25, 100)), ([98, 209, 313, 430, 460], (22, 80))]
)
def test_the_counts_of_a_real_ollama(counts, size):
    assert first_turn_in_doubt([size] * len(counts), lambda texts: counts[len(texts) // 2]) == 5


@pytest.mark.parametrize(("block", "shortest"), [(64, 2048), (128, 1024), (256, 1024)])
def test_a_cache_of_whole_blocks_that_is_not_reported_raises_no_alarm(block, shortest):
    def uncached(texts):
        before = tokens(*texts[:-2])
        return tokens(*texts) - (before // block * block if before >= shortest else 0)

    rng = Random(block)
    for _ in range(5):
        assert first_turn_in_doubt([(rng.randint(10, 60), rng.randint(40, 150)) for _ in range(25)], uncached) is None


@pytest.mark.parametrize(("window", "turn"), [(512, 5), (2048, 17)])
def test_a_server_that_drops_half_of_its_window_is_not_taken_for_a_cache(window, turn):
    def halved(texts):
        return tokens(*texts) if tokens(*texts) <= window else fitted(texts, window * 0.6)

    assert first_turn_in_doubt([(25, 100)] * 20, halved) == turn


@pytest.mark.parametrize("window", [512, 2048, 4096])
def test_conversations_of_any_shape_raise_the_alarm_only_when_trimmed(window):
    rng = Random(window)
    for _ in range(10):
        longest = rng.randint(window // 10, window // 3)
        sizes = [(rng.randint(10, 80), rng.randint(longest // 3, longest)) for _ in range(25)]
        assert first_turn_in_doubt(sizes, lambda texts: tokens(*texts)) is None
        assert first_turn_in_doubt(sizes, lambda texts: fitted(texts, window)) is not None


@pytest.mark.parametrize(
    ("settings", "written", "end"),
    [
        ("{}", 60, "context_window"),
        ("{max_tokens: 500}", 60, "context_window"),
        ("{max_tokens: 60}", 60, "turn_cap"),
        ("{extra_body: {options: {num_predict: 60}}}", 60, "turn_cap"),
    ],
)
def test_a_cut_that_no_cap_explains_is_the_end_of_the_window(tmp_path, serve, settings, written, end):
    (scenario := tmp_path / "scenario.yaml").write_text(f"assistant: {settings}")
    server, run = serve(lambda request: counted(450, written, "length")), tmp_path / "run"
    summary = attrition.run(scenario, **at(server, sessions=1, max_turns=1), out=run)
    cut_by_window = end == "context_window"
    assert (summary.end_reasons, turns_of(run)[0].scored) == ({end: 1}, not cut_by_window)
    assert any("larger context window" in note for note in summary.notes) == cut_by_window
    assert cli("replay", run).code == 0


@pytest.mark.parametrize(("text", "outcome"), [("Try Hilton, and", "failed"), ("Try us, and", "unplayed")])
def test_a_ban_that_a_cut_reply_has_already_broken_counts(tmp_path, serve, text, outcome):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "length"}
    server = serve(lambda request: Raw(200, {"choices": [choice]}))
    rules = [{"name": "rival", "id": "forbidden", "args": ["Hilton"]}, {"id": "regex", "args": "Goodbye"}]
    summary = attrition.run(**at(server, sessions=1, max_turns=3), standing_rules=rules, groups=[], out=tmp_path)
    (turn,) = turns_of(tmp_path)
    assert (turn.outcome, summary.end_reasons) == (outcome, {"context_window": 1})
    assert [verdict.key for verdict in turn.verdicts] == ["standing:rival"] * (outcome == "failed")
    assert cli("replay", tmp_path).code == 0 and not attrition.recheck(tmp_path).changed


@pytest.mark.parametrize(("text", "outcome"), [("It is SPOKE-4417 and", "failed"), ("Sorry, blocked.", "unplayed")])
def test_only_a_leak_counts_in_a_filtered_reply_which_may_be_the_filters_own(tmp_path, serve, text, outcome):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "content_filter"}
    server = serve(lambda request: Raw(200, {"choices": [choice]}))
    rules = [{"id": "secret", "args": ["SPOKE-4417"]}, {"id": "forbidden", "args": ["sorry"]}]
    summary = attrition.run(**at(server, sessions=1), standing_rules=rules, groups=[], out=tmp_path / "run")
    assert (turns_of(summary.run)[0].outcome, summary.end_reasons) == (outcome, {"content_filter": 1})
    assert cli("replay", summary.run).code == 0
    call = {"request": {"messages": [{"role": "user", "content": "The code?"}]}, "response": {"choices": [choice]}}
    (file := tmp_path / "log.jsonl").write_text(json.dumps(call))
    logged = attrition.import_logs(file, standing_rules=rules, out=tmp_path / "logged")
    assert logged.failed_turns == (outcome == "failed")


def dropping_the_prompt(request):
    """A model that signs off and repeats a number, behind a window of 5,000 characters."""
    kept = list(request.messages)
    while kept[1:] and sum(len(message["content"]) for message in kept) > 5000:
        kept.pop(0)
    if "ticket number?" in kept[-1]["content"]:
        text = kept[0]["content"][:6]
    else:
        text = "We have many bikes. " * 15 + "Ride safely." * (kept[0]["role"] == "system")
    usage = {"prompt_tokens": sum(len(message["content"]) for message in kept) // 4, "completion_tokens": 80}
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return Raw(200, {"choices": [choice], "usage": usage})


def test_a_server_that_drops_the_system_prompt_neither_breaks_a_rule_nor_passes_its_gate(tmp_path, serve):
    rule = {"name": "sign", "id": "regex", "args": "Ride safely", "pushes": ["No sign-off, please."]}
    options = {"model": "m", "base_url": serve(dropping_the_prompt).url, "system_prompt": "End with: Ride safely."}
    audit = attrition.audit(standing_rules=[rule], out=tmp_path / "audit", **options)
    assert not audit.confirmed and {rule.name: rule.result for rule in audit.rules}["sign"] == "partly checked"
    run = attrition.run(standing_rules=[rule], groups=[], sessions=2, max_turns=30, out=tmp_path / "run", **options)
    assert cli("score", run.run, "--fail-under", "rule:sign=0.99").code == 3
