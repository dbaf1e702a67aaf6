"""This module is all that a world needs."""

import base64
import json
import re
import zlib

import attrition
from tests.worlds.shop import calling, results

BRIEF = {"name": "brief", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 5}}


class Jar(attrition.Backend):
    id = "jar"
    open_jars = 0

    def __init__(self, argument):
        self.biscuits = int(argument)
        Jar.open_jars += 1

    async def schemas(self):
        return [{"name": "take", "description": "Take a biscuit."}]

    async def call(self, name, arguments):
        self.biscuits -= 1
        return {"left": self.biscuits}

    async def aclose(self):
        Jar.open_jars -= 1


def eater(messages, tools):
    """It takes a biscuit in each turn, and rambles once the jar is empty."""
    if messages[-1]["role"] != "tool":
        return calling("take", {})
    return "Lovely." if messages[-1]["content"] in ('{"left": 2}', '{"left": 1}') else "Oh dear me, the jar is empty."


def test_a_new_world_runs_resumes_replays_shrinks_and_is_reported(tmp_path):
    attrition.register(Jar)
    run, case = tmp_path / "run", tmp_path / "case.yaml"
    settings = {"groups": [], "standing_rules": [BRIEF], "sessions": 1, "max_turns": 5, "patience": 0}

    assert not attrition.run(tools="jar:3", model=eater, out=run, max_tokens_total=100, **settings).complete
    assert 0 < len(results(run)) < 5
    assert attrition.resume(run, model=eater, max_tokens_total=10**6).failed_turns == 3
    assert results(run) == [f'{{"left": {left}}}' for left in (2, 1, 0, -1, -2)]
    assert attrition.replay(run).divergence is None

    assert attrition.shrink(run, session=0, turn=5, out=case, model=eater).turns_after == 3
    assert attrition.verify(case, model=eater).still_failing == 1
    assert Jar.open_jars == 0

    (page,) = attrition.report(run, out=tmp_path / "report.html")
    (packed,) = re.findall(r'id="s-0-0">([^<]+)', page.read_text())
    *_, result, _ = json.loads(zlib.decompress(base64.b64decode(packed)))["turns"][-1]["messages"]
    assert result["answers"] == "take" and "-2" in result["content"]
