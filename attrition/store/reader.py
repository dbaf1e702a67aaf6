"""Reading a stored run. It runs none of the run's code, and changes nothing."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from pydantic import ValidationError

from attrition.core.errors import InputError
from attrition.core.records import EndReason, Json, Record, Reply, Session, Transition
from attrition.store import schema
from attrition.store.manifest import Manifest
from attrition.store.rows import NOT_MODELS, CallRow, MessageRow, Rows, TransitionRow, TurnRow
from attrition.store.upgrade import upgraded

_OF_MODELS = f"role NOT IN {NOT_MODELS}"


class Call(Record):
    """One recorded call to a model."""

    turn: int
    node: str
    role: str
    request: dict[str, Json]
    reply: Reply | None
    """None if the endpoint rejected the request for good."""
    kept: bool


class RoleUsage(Record):
    calls: int
    calls_without_usage: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None


class Tables:
    """The rows of a run. They are no part of the public `Run`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self.path = connection, path

    def manifest(self) -> dict[str, Json]:
        """As it was stored and signed. `Run.manifest` has it in today's terms."""
        with reporting_damage(self.path):
            return dict(json.loads(self.select("value FROM meta WHERE key = 'manifest'")[0][0]))

    def inputs(self) -> dict[str, Json]:
        return dict(self.note("inputs"))

    def note(self, key: str) -> Json:
        """What the run keeps beside its sessions under that key, or None."""
        with reporting_damage(self.path):
            found = self.select("value FROM meta WHERE key = ?", key)
            return json.loads(found[0][0]) if found or key == "inputs" else None

    def spendings(self) -> list[tuple[str, int, int, int, float | None]]:
        """Role, calls, tokens in and out, and cost, with estimates counted in. Calls of unknown cost are apart."""
        totals = "role, count(*), sum(input_tokens), sum(output_tokens), sum(cost)"
        return self.select(f"{totals} FROM calls WHERE {_OF_MODELS} GROUP BY role, cost IS NULL")

    def roles_answered(self) -> set[str]:
        """Those whose models have replied at least once."""
        return {role for (role,) in self.select(f"DISTINCT role FROM calls WHERE {_OF_MODELS} AND request_hash != ''")}

    def trials(self) -> dict[int, Json]:
        """What each trial played, by its number. Calls outside any conversation are left out."""
        with reporting_damage(self.path):
            rows = self.select("session, spec FROM trials WHERE spec != '' ORDER BY session DESC")
            return {number: json.loads(spec) for number, spec in rows}

    def select(self, query: str, *parameters: object) -> list[Any]:
        return self._connection.execute(f"SELECT {query}", parameters).fetchall()

    def rows(self, session: int, *, whole: bool = True) -> Rows:
        """Without `whole`, only what `Rows.parsed` needs."""

        def table(name: str, row: Any, order: str, limit: int = -1) -> list[Any]:
            query = f"{', '.join(row._fields)} FROM {name} WHERE session = ? ORDER BY {order} LIMIT ?"
            found = list(map(row._make, self.select(query, session, limit)))
            if row is not CallRow and found and found[-1][0] != len(found) - (row is not TurnRow):
                raise ValueError(f"some {name} of session {session} are missing")
            return found

        with reporting_damage(self.path), self._connection:
            self._connection.execute("BEGIN")  # One snapshot, since the run may be in progress.
            status = self.select("end_reason, detail FROM sessions WHERE session = ?", _storable(session))
            if not status:
                numbers = [number for (number,) in self.select("session FROM sessions WHERE session >= 0")]
                others = f"its sessions are {numbers[0]} to {numbers[-1]}" if numbers else "it has none yet"
                raise InputError(f"{self.path} has no session {session}; {others}")
            return Rows(
                session,
                table("messages", MessageRow, "position"),
                table("calls", CallRow, "turn, rowid") if whole else [],
                table("transitions", TransitionRow, "position", -1 if whole else 1),
                table("turns", TurnRow, "turn"),
                status[0],
            )


class Run:
    """A run folder, opened for reading. It may still be in progress."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._tables = connection, Tables(connection, path)
        self.path = path

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def manifest(self) -> Manifest:
        with reporting_damage(self.path):
            return Manifest.model_validate(upgraded(self._tables.manifest()))

    def ends(self) -> dict[int, EndReason]:
        """Every planned session, with how it has ended so far."""
        with reporting_damage(self.path):
            rows = self._tables.select("session, end_reason FROM sessions WHERE session >= 0")
            return {number: EndReason(end) for number, end in rows}

    def session(self, number: int) -> Session:
        with reporting_damage(self.path):
            return self._tables.rows(number, whole=False).parsed()

    def sessions(self) -> Iterator[Session]:
        return map(self.session, self.ends())

    def transitions(self, session: int) -> list[Transition]:
        with reporting_damage(self.path):
            return [row.parsed() for row in self._tables.rows(session).transitions]

    def state_at(self, session: int, transition: int) -> dict[str, Json]:
        """The graph's state after that transition, counted from 0, or from the end if negative."""
        with reporting_damage(self.path):
            rows = self._tables.rows(session)
            count = len(rows.transitions)
            if not -count <= transition < count:
                raise InputError(f"session {session} has {count} transitions; there is no transition {transition}")
            return rows.state(transition % count)

    def calls(self, session: int) -> list[Call]:
        with reporting_damage(self.path):
            return [
                Call(
                    turn=row.turn,
                    node=row.node,
                    role=row.role,
                    request=json.loads(row.request),
                    reply=None if "rejected" in (reply := json.loads(row.reply)) else Reply.model_validate(reply),
                    kept=bool(row.kept),
                )
                for row in self._tables.rows(session).calls
            ]

    def usage(self) -> dict[str, RoleUsage]:
        """Tokens and cost by role. What no endpoint reported is None, not zero, and so is a cost with a gap."""
        known = "sum(CASE WHEN NOT estimated THEN {} END)".format
        cost = "CASE WHEN NOT max(cost IS NULL AND input_tokens + output_tokens > 0) THEN sum(cost) END"
        columns = f"role, count(*), sum(estimated), {known('input_tokens')}, {known('output_tokens')}, {cost}"
        with reporting_damage(self.path):
            return {
                role: RoleUsage(**dict(zip(RoleUsage.model_fields, totals, strict=True)))
                for role, *totals in self._tables.select(f"{columns} FROM calls WHERE {_OF_MODELS} GROUP BY role")
            }


def _storable(number: int) -> int:
    return max(-(2**62), min(number, 2**62))


def tables_of(run: Run) -> Tables:
    return run._tables


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = "a record is not valid" if isinstance(error, ValidationError) else str(error)[:200]
        raise InputError(f"{path / schema.DATABASE} is damaged or cannot be read: {cause}") from None


def is_run(path: Path) -> bool:
    return (path / schema.DATABASE).is_file()


def database_of(path: Path) -> Path:
    if not is_run(path):
        raise InputError(
            f"{path} is not a run: " + (f"it has no {schema.DATABASE}" if path.exists() else "no such folder")
        )
    return path / schema.DATABASE


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA trusted_schema = OFF")
    stored = schema.stored_format(connection)
    if connection.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID or stored < 1:
        raise InputError(f"{path / schema.DATABASE} is damaged, or is not an Attrition run")
    if stored > schema.current_format():
        raise InputError(
            f"{path} has format version {stored}, which is newer than this release reads "
            f"({schema.current_format()}). Upgrade Attrition to open it."
        )


def _connected(database: Path, path: Path) -> sqlite3.Connection:
    uri = f"{database.resolve().as_uri()}?mode=ro"
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _in_memory(connection: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    with closing(connection):
        connection.backup(copy)
    copy.execute("PRAGMA trusted_schema = OFF")
    return copy


def _from_a_copy(database: Path, path: Path) -> sqlite3.Connection:
    """SQLite reads a killed run's log through an index beside it, which it cannot make in a read-only folder."""
    try:
        with TemporaryDirectory() as folder:
            for file in path.glob(f"{database.name}*"):
                if file.name in (database.name, f"{database.name}-wal"):
                    shutil.copyfile(file, Path(folder, file.name))
            return _in_memory(_connected(Path(folder, database.name), path))
    except OSError as error:
        raise InputError(f"cannot read {database}: {error.strerror}") from None


def open_run(path: str | Path) -> Run:
    """Open a run folder for reading. An older format is migrated in memory, and the folder is left as it is."""
    path = Path(path)
    database = database_of(path)
    with reporting_damage(path):
        try:
            connection = _connected(database, path)
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
                raise
            connection = _from_a_copy(database, path)
        if schema.stored_format(connection) < schema.current_format():
            schema.migrate(connection := _in_memory(connection))
    return Run(connection, path)
