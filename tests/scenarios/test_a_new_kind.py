"""This module is all that a new user, as a kind of scenario, needs."""

from dataclasses import replace

import pytest

import attrition
from attrition import EndReason, Rule
from attrition.core.threads import blocking
from attrition.runner.launching import launch
from attrition.scenarios.kinds import Kind
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import RunSettings
from attrition.scoring.metrics import Label, MetricSet, Table
from attrition.trackers.instruction import named_expectations


class SumSettings(RunSettings):
    largest: int = 9


class SumScript(ScenarioScript):
    def __init__(self, plan):
        super().__init__(plan)
        self.numbers = plan.inputs["numbers"]

    def instruction(self, step):
        numbers = step.rng.choices(self.numbers, k=2)
        step.note(numbers=numbers)
        total = Rule(id="answer", args={"is": [str(sum(numbers))], "kind": "number"})
        step.instruct(rules=named_expectations("sums", [total], step.state.turn), scored=True)

    async def synthesis(self, step):
        return "What is {} + {}?".format(*step.state.turn_data["numbers"])

    def ending(self, step):
        return (EndReason.FINISHED, "") if step.state.turn == 3 else None


class Sums(Kind):
    id = "sums"
    Settings = SumSettings
    Script = SumScript
    shrinkable = True
    metrics = MetricSet(
        labels={"flawless": Label("Flawless", "sessions with every sum right")},
        terms=lambda session: {"flawless": (all(turn.outcome == "passed" for turn in session.turns), 1)},
        tables=lambda sessions, inputs: [Table("Numbers used", ["Count"], [[len(inputs["numbers"])]])],
    )

    @classmethod
    def plan(cls, scenario, options):
        plan = super().plan(scenario, options)
        return replace(plan, inputs={"numbers": list(range(plan.settings.largest + 1))})


class Adder(attrition.Target):
    """It gets one sum wrong, in session 1."""

    async def reply(self, request):
        total = sum(int(word.strip("?")) for word in request.messages[-1].content.split() if word[0].isdigit())
        return str(total + ((request.session, request.turn) == (1, 2)))


def tires(messages):
    """Its sums go wrong from the second on."""
    return str(sum(int(word.strip("?")) for word in messages[-1]["content"].split()[2::2]) + (len(messages) > 1))


def test_a_new_kind_runs_resumes_replays_and_is_scored_and_reported(tmp_path):
    attrition.register(Sums)
    (scenario := tmp_path / "sums.yaml").write_text("largest: 20\nsessions: 4\n")
    run = tmp_path / "run"

    stopped = blocking(launch)(Sums.plan(scenario, {"model": Adder(), "max_tokens_total": 30}), run)
    assert not stopped.complete

    resumed = attrition.resume(run, model=Adder(), max_tokens_total=10_000)
    assert (resumed.kind, resumed.completed, resumed.metrics["flawless"]) == ("sums", 4, 0.75)
    assert attrition.replay(run).divergence is None

    scored = attrition.score(run)
    assert scored.metrics["expected"] == pytest.approx(11 / 12) and scored.tables[0].rows == [[21]]
    assert not attrition.gate(run, fail_under={"flawless": 0.8})

    (page,) = attrition.report(run, out=tmp_path / "report.html")
    assert "Flawless: 75.0%" in page.read_text() and "Numbers used" in page.read_text()


def test_a_new_kinds_failure_shrinks_to_a_case(tmp_path):
    attrition.register(Sums)
    run, case = tmp_path / "run", tmp_path / "case.yaml"
    blocking(launch)(Sums.plan(None, {"model": tires, "sessions": 1}), run)
    shrunk = attrition.shrink(run, session=0, turn=3, out=case, model=tires)
    assert (shrunk.turns_before, shrunk.turns_after) == (3, 2)
    assert attrition.verify(case, model=tires).still_failing == 1
    assert attrition.verify(case, model=lambda messages: tires(messages[-1:])).still_failing == 0


def test_a_new_kind_refuses_the_settings_that_only_run_has():
    with pytest.raises(attrition.InputError, match="groups does not apply to this kind of run"):
        Sums.plan(None, {"groups": ["length"]})
