"""A run as one file for other tools: a table of verdicts, or chat messages."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from attrition.core.errors import InputError
from attrition.core.files.writing import replacing
from attrition.core.records import Json, Message, Session

_COLUMNS = (
    *("session", "turn", "rule", "group", "passed", "score", "judged", "evidence", "outcome", "topic"),
    *("user_message", "reply", "source", "conversation_id", "applies"),
)
_JSON_LINES = (".jsonl", ".ndjson")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet or pandas would take for a formula, a number, a date, a truth value or a gap.
_NOT_READ_AS_TEXT = re.compile(
    rf"""['\t\r]|\s*+[=+\-@＝＋－＠]
    |\s*+(?:true|false|none|null|nan|n/?a|<na>|inf(?:inity)?|\#[\w/ ]{{2,9}}[!?]?)\s*+\Z
    |(?=\D*+\d)(?:[\d\s.,:/%$€£¥()+\-]|(?<=\d)[et]|[ap]m|{_MONTH})++\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# Some readers end a line at these too.
_LINE_SEPARATORS = re.compile("[\x85\u2028\u2029]")


def write_table(sessions: Iterable[Session], path: Path) -> None:
    _check(path, (".csv", *_JSON_LINES), "table")
    with replacing(path) as file:
        (_write_csv if path.suffix.lower() == ".csv" else _write_lines)(_rows(sessions), file)


def write_chat(sessions: Iterable[Session], system_prompt: str, replaces_given: bool, path: Path) -> None:
    _check(path, _JSON_LINES, "chat")
    with replacing(path) as file:
        _write_lines(({"messages": list(_chat(each, system_prompt, replaces_given))} for each in sessions), file)


def _check(path: Path, suffixes: tuple[str, ...], name: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(
            f"--format {name} writes one file, whose name must end in {' or '.join(suffixes[:-1])}: {path}"
        )
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists, and nothing is ever overwritten. Choose another --out.")


def _rows(sessions: Iterable[Session]) -> Iterator[dict[str, Json]]:
    for session in sessions:
        origin = (session.data.get("source", ""), session.data.get("id", ""))
        for turn in session.turns:
            about = (turn.outcome, turn.instruction.title, turn.user_message, turn.answer, *origin)
            for each in turn.verdicts:
                verdict = (each.key, each.group, each.passed, each.score, each.judged, each.evidence)
                yield dict(zip(_COLUMNS, (session.number, turn.number, *verdict, *about, each.applies), strict=True))


def _write_lines(rows: Iterable[Mapping[str, Json]], file: BinaryIO) -> None:
    for row in rows:
        line = _LINE_SEPARATORS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False))
        file.write(f"{line}\n".encode())


def _write_csv(rows: Iterable[Mapping[str, Json]], file: BinaryIO) -> None:
    # Without the byte-order mark, Excel reads the file in the system's code page.
    with io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(_COLUMNS)
        writer.writerows(map(_cell, row.values()) for row in rows)


def _cell(value: Json) -> Json:
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "\\x00")  # pandas ends a cell there.
    return f"'{text}" if _NOT_READ_AS_TEXT.match(text) else text


def _chat(session: Session, system_prompt: str, replaces_given: bool) -> Iterator[dict[str, Json]]:
    given = [each.content for each in session.history if each.role == "system"]
    if prompt := "\n\n".join(filter(None, [system_prompt, *([] if system_prompt and replaces_given else given)])):
        yield {"role": "system", "content": prompt}
    yield from (_as_openai(each) for each in session.history if each.role != "system")
    for turn in session.turns:
        yield from map(_as_openai, turn.transcript)


def _as_openai(message: Message) -> dict[str, Json]:
    """Unlike a request's history, this keeps an empty reply and broken arguments as they were."""
    plain: dict[str, Json] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        plain["content"] = message.content or None
        plain["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.tool_call_id:
        plain["tool_call_id"] = message.tool_call_id
    return plain
