"""`limits` from end to end. benchmarks/limits.py measures its accuracy."""

import json
import re
import runpy
from uuid import uuid4

import pytest

import attrition
from attrition.memory.abilities import Limit
from benchmarks.limits import Limited
from tests.support.command import cli
from tests.support.paths import ROOT
from tests.support.runs import turns_of
from tests.support.server import completion, error

FORGETFUL = Limited(700)


def measured(tmp_path, model, only, **options):
    found = attrition.limits(model=model, only=only, out=tmp_path / uuid4().hex, **{"up_to": 2000, **options})
    return next(iter(found.limits), None), found


@pytest.mark.parametrize("threads", [False, True], ids=["can rewind", "keeps its own history"])
@pytest.mark.parametrize(("ability", "limit"), [("rule", 1100), ("tally", 40), ("own_words", 9)])
def test_a_limit_is_found_and_its_case_fails_only_that_assistant(tmp_path, ability, limit, threads):
    found, run = measured(tmp_path, assistant := Limited(limit, threads=threads), ability)
    assert found.result == "limit" and 0.75 * limit <= found.holds <= limit and found.holds < found.fails <= 1.3 * limit
    assert run.calls == len(assistant.requests) <= 120
    if threads:  # No thread is ever sent a past that it did not live through.
        assert all(request.seen == len(request.messages) - 1 for request in assistant.requests)
    case = f"{run.run}/{found.case}"
    assert [attrition.verify(case, model=each, tries=1).still_failing for each in (Limited(limit), Limited())] == [1, 0]


def test_a_faithful_assistant_gets_no_limit_at_the_price_that_was_foreseen(tmp_path):
    _, run = measured(tmp_path, assistant := Limited(), None, up_to=800)
    assert [(each.holds, each.fails, each.case) for each in run.limits] == [
        (size, None, None) for size in (800, 800, 800, 50, 50, 12)
    ]
    assert attrition.limits_estimate(model=assistant, up_to=800).calls == pytest.approx(run.calls, rel=0.1)
    assert attrition.replay(run.run).divergence is None


def test_a_stopped_run_resumes_to_the_same_result_and_repeats_no_call(tmp_path):
    _, whole = measured(tmp_path, Limited(700), "rule,fact")
    _, stopped = measured(tmp_path, assistant := Limited(700), "rule,fact", max_tokens_total=13_000)
    assert len(stopped.limits) == 1 and not stopped.complete
    assert (
        attrition.resume(stopped.run, model=assistant, max_tokens_total=10**7).metrics
        == attrition.score(whole.run).metrics
    )
    assert len(assistant.requests) == whole.calls


def test_a_thread_that_was_lost_is_not_held_to_the_words_of_the_old_one(tmp_path):
    class Poet(Limited):
        """It writes other pieces in each thread, and knows only its own."""

        threads = {}  # noqa: RUF012

        async def reply(self, request):
            history = self.threads.setdefault(request.thread_id, [])
            history.append(request.messages[-1])
            text = self._right(request.rules[0], attrition.Request(history)) if request.rules else str(uuid4())
            history.append(attrition.Message(role="assistant", content=text))
            return text

    _, stopped = measured(tmp_path, Poet(threads=True), "own_words", up_to=640, max_tokens_total=2200)
    assert not stopped.complete
    summary = attrition.resume(stopped.run, model=Poet(threads=True), max_tokens_total=10**7)
    assert summary.metrics["own_words"] == 10 and "slipped" not in cli("score", stopped.run).out


@pytest.mark.parametrize("result", ["limit", "inconclusive", "context window"])
def test_slips_at_sizes_that_held_are_told_however_the_search_ended(result):
    tried = [
        {"size": 200, "passed": 7, "failed": 2, "undecided": 0},
        {"size": 400, "passed": 1, "failed": 4, "undecided": 0},
    ]
    fields = {"ability": "fact", "unit": "tokens", "holds": 200, "case": None, "cause": None, "tried": tried}
    found = Limit(result=result, fails=400 if result == "limit" else None, **fields)
    assert "slipped on 2 of 9 questions" in found.sentence


def test_a_cut_off_copy_of_the_list_is_no_pick(tmp_path, serve):
    def begins_to_list(seen):
        options = re.findall(r"^- (\w+):", "\n".join(each["content"] for each in seen.messages), re.MULTILINE)
        return completion(f"Your options are {next(iter(options), 'these')},", finish_reason="length")

    server = serve(begins_to_list)
    runs = [measured(tmp_path, "small", "apply", base_url=server.url, max_tokens=5, seed=seed)[0] for seed in range(3)]
    assert {(each.passed, each.failed) for found in runs for each in found.tried} == {(0, 0)}
    probes = {"behaviours": ["apply", "choose"], "groups": [], "sessions": 6, "max_turns": 25, "patience": 0}
    run = attrition.run(model="small", base_url=server.url, max_tokens=5, out=tmp_path / "run", **probes)
    assert {each.passed for turn in turns_of(run.run) for each in turn.verdicts if each.expected} == {False, None}


def test_an_unclear_reply_is_asked_about_and_never_counts(tmp_path):
    class Hedging(Limited):
        async def reply(self, request):
            rule = request.rules and request.rules[0]
            if rule and rule.id == "answer":
                return f"{rule.args['is'][0]}, or {rule.args['not'][0]}"
            return await super().reply(request)

    assert measured(tmp_path, Hedging(), "fact", up_to=300)[0].holds == 300
    found, _ = measured(tmp_path, lambda _: attrition.Reply(text="It is", finish_reason="length"), "fact", max_tokens=2)
    assert (found.result, found.holds, found.fails) == ("inconclusive", 0, None)


def pick_from(texts):
    """As a model would answer a question of `apply`, from these messages alone."""
    options = re.findall(r"^- (\w+): (.*)", texts[-1], re.MULTILINE)
    told = re.search(r"(allergic to|terrified of|free on|nothing but|taken up the|days, a) (\w+)", " ".join(texts[:-1]))
    fitting = (name for name, has in options if told and (told[2] in has) != told[1].startswith(("all", "terr")))
    return next(fitting, "I see.")


@pytest.mark.parametrize(
    ("way", "result"), [("refuses", "context window"), ("drops", "context window"), ("ignores", "limit")]
)
def test_a_bare_models_full_window_is_no_limit_of_memory(tmp_path, serve, way, result):
    def respond(seen):
        whole = texts = [message["content"] for message in seen.messages]
        while len(texts) > 1 and len("".join(texts)) > 4000:
            texts = texts[1:]
        if way == "refuses" and texts != whole:
            return error(400, "This model's maximum context length is 1000 tokens")
        response = completion(pick_from(texts))
        counted = sum(len(text) // 4 + 4 for text in (whole if way == "ignores" else texts))
        response.body["usage"] = {"prompt_tokens": counted, "completion_tokens": 2}
        return response

    found, _ = measured(tmp_path, "m", "apply", base_url=serve(respond).url)
    assert found.result == result and 650 < found.holds < 1000 and bool(found.case) == (result == "limit")


def test_the_commands_read_it(tmp_path):
    weak, sound, model = tmp_path / "weak", tmp_path / "sound", f"python:{__name__}:FORGETFUL"
    result = cli("limits", "--model", model, "--only", "fact", "--up-to", 2000, "--out", weak, "--json")
    (limit,) = (printed := json.loads(result.out))["limits"]
    assert result.code == 0 and printed["calls"] and printed["cost"] is None
    assert (limit["ability"], limit["unit"], limit["case"]) == ("fact", "tokens", "cases/fact.yaml")
    assert [cli("score", weak, "--fail-under", f"fact={floor}").code for floor in (500, 1000)] == [0, 1]
    sentence = f"It keeps a fact for {limit['holds']} tokens, and loses it by {limit['fails']}."
    assert sentence in cli("show", weak).out and "FAIL" in cli("show", weak, "--session", 0).out
    attrition.limits(model=Limited(), only="fact", up_to=2000, out=sound)
    assert "fact is worse" in cli("compare", sound, weak).out
    page, plot = attrition.report(weak, out=tmp_path / "report.html", plots=tmp_path)
    assert sentence in page.read_text() and plot.name == "limit-fact.svg"
    assert cli("fork", weak, "--session", 0, "--turn", 2, "--out", tmp_path / "fork").code == 2
    assert "attrition shrink" not in (diagnosed := cli("diagnose", weak)).out and diagnosed.code == 0


@pytest.mark.parametrize(
    ("flag", "value", "said"), [("--only", "facts", "'fact'"), ("--up-to", 5, "200"), ("--baseline", ".", "compare")]
)
def test_bad_input_is_refused_before_a_run_is_made(tmp_path, flag, value, said):
    result = cli("limits", "--model", f"python:{__name__}:FORGETFUL", flag, value, "--out", tmp_path / "run")
    assert result.code == 2 and said in result.err and not (tmp_path / "run").exists()


def test_langchains_middleware_drops_a_rule_at_its_defaults(tmp_path):
    for package in ("langchain", "langmem"):
        pytest.importorskip(package)
    apps = runpy.run_path(str(ROOT / "examples/memory_apps.py"))["APPS"]
    found = [measured(tmp_path, app(), "rule", up_to=16_000)[0] for app in apps.values()]
    assert [each.cause for each in found] == ["dropped", None, "dropped", None]
    assert [each.holds for each in found] == [
        pytest.approx(10_000, rel=0.2),
        16_000,
        pytest.approx(3700, rel=0.1),
        16_000,
    ]
