from attrition.runner.workers import pool
from tests.support.command import cli

HANGS_ONCE = """
import pathlib, time
async def reply(messages):
    if not (marker := pathlib.Path(__file__).with_name("hung")).exists():
        marker.touch()
        time.sleep(100)
    return "Hello."
"""


def test_a_worker_that_hangs_is_replaced(tmp_path, monkeypatch):
    (tmp_path / "hangs_once.py").write_text(HANGS_ONCE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "SECONDS_OF_GRACE", 1.0)
    size = ("--sessions", 1, "--max-turns", 1, "--workers", 2, "--timeout", 2, "--plugin-timeout", 2)

    result = cli("run", "--model", "python:hangs_once:reply", *size, "--out", "run")

    assert result.code == 0 and "it sent nothing for 3 s" in result.err
