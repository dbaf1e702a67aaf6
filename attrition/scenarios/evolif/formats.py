"""EvolIF's files: reading dialogs, and writing dialogs and evals."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from attrition.constraints.catalogue import describe, parse_rules
from attrition.core.errors import InputError
from attrition.core.files import Row, read_json_rows, validate
from attrition.core.records import Json, Session, Turn
from attrition.core.spelling import identifier
from attrition.scenarios.evolif.written_expectations import (
    Expected,
    dialog_fields,
    dialog_rules,
    eval_fields,
    expectations_of,
)
from attrition.scenarios.scripted import Dialog, UserTurn
from attrition.scoring.metrics import without_expectations

# Some readers split lines at these, though JSON allows them in a string.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


UNSCORED = "unscored"
"""The stem of an exported session with no scored turn, whose length EvolIF's scorer would divide by."""


def numbered_files(folder: Path, stem: str) -> dict[int, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of {stem}_N.jsonl files")
    files: dict[int, Path] = {}
    for path in sorted(folder.iterdir()):
        if match := re.fullmatch(rf"{_stems(stem)}_(\d{{1,15}})\.jsonl?", path.name, re.IGNORECASE | re.ASCII):
            if files.setdefault(int(match[1]), path) != path:
                raise InputError(f"{files[int(match[1])]} and {path} have the same number")
        elif path.name.lower().startswith(f"{stem}_") and path.suffix.lower() in (".json", ".jsonl"):
            raise InputError(f"{path} is not named {stem}_N.jsonl; rename it or move it away")
    if not files:
        raise InputError(f"{folder} has no {stem}_N.jsonl files")
    return dict(sorted(files.items()))


def _stems(stem: str) -> str:
    return f"(?:eval|{UNSCORED})" if stem == "eval" else stem


def _topic_key(written: int | str) -> int | str:
    return identifier(unicodedata.normalize("NFC", written).strip()) if isinstance(written, str) else written


TopicKey = Annotated[int | str, AfterValidator(_topic_key)]
"""One spelling for each topic, since another would start a stack of its own."""


class _DialogRow(BaseModel):
    turn: int | None = None
    active_topic: TopicKey
    user_query_verified: str | None
    instructions: Json
    style: Json = None
    topic_title: str = ""
    system: str = ""
    scored: bool = True
    expect: list[Expected] | None = None
    expect_keys: list[str] | None = None


def check_order(number: int | None, expected: int, row: Row) -> None:
    if number not in (None, expected):
        raise InputError(f"{row.where}: this is turn {number}, where turn {expected} should be")


def read_dialog(path: Path) -> Dialog:
    rows = read_json_rows(path, columns=tuple(_DialogRow.model_fields))
    if not rows:
        raise InputError(f"{path}: the dialog has no turns")
    records = [validate(_DialogRow, row.data, row.where) for row in rows]
    turns, cut_short = [], ""
    for number, (row, record) in enumerate(zip(rows, records, strict=True), 1):
        check_order(record.turn, number, row)
        if not (message := record.user_query_verified or "").strip():
            cut_short = f"it ends before turn {number}, whose message failed verification (empty user_query_verified)"
            break
        rules = parse_rules(record.instructions, row.where)
        if any(rule.name for rule in rules):
            raise InputError(f"{row.where}: a dialog's instructions take no key; name standing rules in a scenario")
        topic, title = record.active_topic, record.topic_title
        expect = dialog_rules(record.expect or (), record.expect_keys or (), number, row.where)
        turns.append(
            UserTurn(message=message, topic=topic, title=title, rules=rules, scored=record.scored, expect=expect)
        )
    return Dialog(turns=tuple(turns), system=records[0].system, persona=records[0].style, cut_short=cut_short)


def _changes(turn: Turn) -> list[Json]:
    return [change.model_dump(exclude_none=True) for change in turn.instruction.changes]


def _dialog_records(session: Session, expecting: bool) -> Iterator[dict[str, Json]]:
    """The session was played by an assistant that answers with the witness."""
    system = next((message.content for message in session.history if message.role == "system"), "")
    persona = session.data.get("persona")
    for turn in session.turns:
        instruction = turn.instruction
        yield {
            "turn": turn.number,
            "active_topic": instruction.topic,
            "user_query": turn.user_message,
            "user_query_verified": turn.user_message,
            "instructions": [
                {"id": rule.id, "args": rule.args, "description": f"Please {describe(rule.id, rule.args)}."}
                for rule in instruction.rules
                if not rule.name
            ],
            "style": persona
            and {"uuid": persona["uuid"], "persona": persona["persona"], "styles": persona.get("styles", [])},
            "instruction_success": True,
            "topic_success": True,
            "witness": turn.answer,
            "topic_title": instruction.title,
            "changes": _changes(turn),
            **({"system": system} if system and turn.number == 1 else {}),
            **({} if instruction.scored and "aside" not in turn.flags else {"scored": False}),
            **(dialog_fields(turn) if expecting else {}),
        }


def eval_file(session: Session) -> tuple[str, list[dict[str, Json]]]:
    """Its name and lines. EvolIF's scorer counts every line, so an unscored turn rides on a scored one."""
    lines: list[dict[str, Json]] = []
    unscored: list[dict[str, Json]] = []
    for record in _eval_records(session):
        if record["eval"]["overall_ok"] is None:
            unscored.append(record)
        else:
            lines.append(record | ({"unscored_before": unscored} if unscored else {}))
            unscored = []
    if not lines:
        return f"{UNSCORED}_{session.number}.jsonl", unscored
    if unscored:
        lines[-1]["unscored_after"] = unscored
    return f"eval_{session.number}.jsonl", lines


def dialog_files(sessions: Callable[[], Iterable[Session]]) -> Iterator[tuple[str, Iterable[Json]]]:
    """Their names and lines. If any turn expects something, every line has `expect`."""
    expecting = any(expectations_of(turn) for session in sessions() for turn in session.turns)
    for session in sessions():
        yield f"dialog_{session.number}.jsonl", _dialog_records(session, expecting)


def _eval_records(session: Session) -> Iterator[dict[str, Json]]:
    played = [turn for turn in session.turns if turn.outcome != "unplayed"]
    for whole in played:
        turn = without_expectations(whole)
        verdicts = turn.verdicts
        yield {
            "turn": turn.number,
            "active_topic": turn.instruction.topic,
            "user_query_verified": turn.user_message,
            "instructions": [
                {"id": rule.id, "args": rule.args, **({"key": rule.name} if rule.name else {})}
                for rule in turn.instruction.rules
                if not rule.expected_by
            ],
            "response": turn.answer,
            "eval": {
                "overall_ok": turn.outcome == "passed" if turn.scored else None,
                "details": {verdict.key: verdict.passed for verdict in verdicts if verdict.passed is not None},
                "sub_details": {v.key: [round(v.score * 10, 6), v.evidence] for v in verdicts if v.judged},
                "evidence": {verdict.key: verdict.evidence for verdict in verdicts},
            },
            "remaining_patience": turn.patience,
            "changes": _changes(turn),
            "flags": turn.flags,
            **eval_fields(whole),
            **({"end_reason": session.end} if whole is played[-1] else {}),
        }


def write_numbered(folder: Path, stem: str, files: Iterable[tuple[str, Iterable[Json]]]) -> list[Path]:
    """All of the files or none, since some of them would read as a whole, smaller run."""
    check_has_none(folder, stem)
    written = []
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".writing-", dir=folder if folder.exists() else folder.parent) as hidden:
            (draft := Path(hidden, "files")).mkdir()
            for name, records in files:
                lines = (json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n" for record in records)
                (draft / name).write_text("".join(lines), encoding="utf-8", newline="\n")
                written.append(folder / name)
            if folder.exists():
                _move_all(draft, written)
            else:
                draft.rename(folder)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return written


def _move_all(draft: Path, paths: list[Path]) -> None:
    try:
        for path in paths:
            (draft / path.name).rename(path)
    except BaseException:
        for path in paths:
            path.unlink(missing_ok=True)
        raise


def check_has_none(folder: Path, stem: str) -> None:
    if any(re.match(f"{_stems(stem)}_", path.name) for path in folder.glob("*.jsonl")):
        raise InputError(f"{folder} already holds {stem} files, and nothing is ever overwritten. Choose another --out.")
