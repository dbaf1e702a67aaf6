"""A run against HuggingFaceTB/SmolLM2-360M-Instruct, from a cassette.

To record it again, delete the cassette, set ATTRITION_RECORD=1 and run this test while the model is served:
transformers serve HuggingFaceTB/SmolLM2-360M-Instruct --host 127.0.0.1 --port 8766
"""

import os
from pathlib import Path

import vcr

import attrition
from tests.support.command import cli

CASSETTE = Path(__file__).with_name("cassettes") / "smollm2_360m.yaml"
RECORDING = bool(os.environ.get("ATTRITION_RECORD"))


def test_a_small_model_is_played_to_the_end_and_its_failures_replay(tmp_path):
    recorder = vcr.VCR(
        match_on=("method", "uri", "body"),
        filter_headers=["authorization"],
        record_mode="once" if RECORDING else "none",
    )
    with recorder.use_cassette(str(CASSETTE)) as cassette:
        summary = attrition.procedures_run(
            model="HuggingFaceTB/SmolLM2-360M-Instruct",
            base_url="http://127.0.0.1:8766/v1",
            only="cost",
            sessions=1,
            tools="text",
            max_turns=5,
            max_tokens=40,
            temperature=0,
            concurrency=1,
            retries=0,
            out=tmp_path / "run",
        )
    # The cassette also holds the checks that the slow server was alive, which a quick replay does not make.
    assert cassette.play_count == sum(request.method == "POST" for request in cassette.requests) == 5 or RECORDING
    assert [summary.metrics[name] for name in ("resolved", "compliant", "steps_right")] == [0, 0, 0]
    with attrition.open_run(tmp_path / "run") as run:
        turns = run.session(0).turns
    # The model echoes its prompt and never acts, so the customer volunteers, and only the cap counts against it.
    assert "shipping_status" in turns[2].data["told"]
    verdicts = [(verdict.key, verdict.passed) for turn in turns for verdict in turn.verdicts]
    assert verdicts == [("cost/outcome:premature", None), ("cost/outcome:unresolved", False)]
    assert cli("replay", tmp_path / "run").code == 0
