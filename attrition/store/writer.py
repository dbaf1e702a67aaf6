"""Writing a run. One process owns the folder, and every write is committed before the graph goes on."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from attrition.core.errors import IncompleteError, InputError
from attrition.core.paths import without_paths
from attrition.core.records import EndReason, Json
from attrition.store import schema
from attrition.store.manifest import Manifest
from attrition.store.ownership import check_has_no_links
from attrition.store.reader import Run, check_format, database_of, reporting_damage
from attrition.store.rows import Rows

_LOCK = "lock"
_UNFINISHED = "creating.sqlite"
_SYNCHRONOUS = "NORMAL"
_SET_META = "INSERT OR REPLACE INTO meta VALUES (?, ?)"


class CannotSave(IncompleteError):
    pass


class Store(Run):
    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection:
                self._connection.execute("BEGIN")
                yield self._connection
        except sqlite3.OperationalError as error:
            raise CannotSave(f"cannot save to {self.path} ({error}); is the disk full?") from None

    def write(self, rows: Rows) -> None:
        with self._transaction() as connection:
            _insert(connection, rows)

    def set_manifest(self, manifest: Manifest) -> None:
        with self._transaction() as connection:
            connection.execute(_SET_META, ("manifest", manifest.model_dump_json()))
        self.manifest = manifest

    def set_note(self, key: str, value: Json) -> None:
        with self._transaction() as connection:
            connection.execute(_SET_META, (key, json.dumps(value)))

    def set_plan(self, manifest: Manifest, inputs: Mapping[str, Json], sessions: Iterable[int]) -> None:
        """For a run that needed calls to settle what it plays."""
        with self._transaction() as connection:
            _insert_plan(connection, manifest, inputs, sessions)
        self.manifest = manifest

    def trial(self, name: str, spec: Json = None, end: EndReason = EndReason.NOT_STARTED) -> int:
        """The session number of the trial with this name, which is added if it is new."""
        if found := self._tables.select("session FROM trials WHERE name = ?", name):
            return int(found[0][0])
        number = -1 - int(self._tables.select("count(*) FROM trials")[0][0])
        with self._transaction() as connection:
            connection.execute("INSERT INTO trials VALUES (?, ?, ?)", (number, name, json.dumps(spec) if spec else ""))
            connection.execute("INSERT INTO sessions VALUES (?, ?, '')", (number, end))
        return number


def _insert_plan(
    connection: sqlite3.Connection, manifest: Manifest, inputs: Mapping[str, Json], sessions: Iterable[int]
) -> None:
    connection.executemany(_SET_META, (("manifest", manifest.model_dump_json()), ("inputs", json.dumps(inputs))))
    connection.executemany("INSERT INTO sessions VALUES (?, ?, '')", ((n, EndReason.NOT_STARTED) for n in sessions))


def _insert(connection: sqlite3.Connection, rows: Rows) -> None:
    execute, session = connection.execute, rows.session
    if rows.rewind_to:
        position, turn = rows.rewind_to
        execute("DELETE FROM transitions WHERE session = ? AND position > ?", (session, position))
        execute("DELETE FROM messages WHERE session = ? AND turn >= ?", (session, turn))
        execute("DELETE FROM turns WHERE session = ? AND turn >= ?", (session, turn))
        execute("UPDATE calls SET kept = 0 WHERE session = ? AND turn >= ?", (session, turn))
    for call in rows.calls:
        # After a code change a request may differ from the recorded one, and the new reply takes its place.
        execute("UPDATE calls SET kept = 0 WHERE (session, turn, node, attempt) = (?, ?, ?, ?)", (session, *call[:3]))
    for table in ("messages", "calls", "transitions", "turns"):
        if new := getattr(rows, table):
            query = f"INSERT INTO {table} VALUES (?{', ?' * len(new[0])})"
            connection.executemany(query, [(session, *row) for row in new])
    if rows.status:
        end, detail = rows.status
        query = "UPDATE sessions SET end_reason = ?, detail = ? WHERE session = ?"
        execute(query, (end, without_paths(detail), session))


def _fill(
    connection: sqlite3.Connection,
    manifest: Manifest,
    inputs: Mapping[str, Json],
    sessions: Iterable[int],
    inherited: Rows | None,
) -> None:
    connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    schema.migrate(connection)
    with connection:
        connection.execute("BEGIN")
        _insert_plan(connection, manifest, inputs, sessions)
        if inherited:
            _insert(connection, inherited)


def check_is_free(path: Path) -> None:
    leftovers = (_LOCK, _UNFINISHED)
    if path.exists() and not (path.is_dir() and all(entry.name.startswith(leftovers) for entry in path.iterdir())):
        raise InputError(f"{path} already exists, and nothing is ever overwritten. Choose another --out.")


@contextmanager
def _owning(path: Path) -> Iterator[None]:
    lock = FileLock(path / _LOCK, blocking=False, thread_local=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{path} is being written by another process") from None
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _writing(path: Path) -> Iterator[Store]:
    with closing(sqlite3.connect(database_of(path), isolation_level=None)) as connection:
        with reporting_damage(path):
            check_format(connection, path)
            try:
                connection.execute(f"PRAGMA synchronous = {_SYNCHRONOUS}")
                connection.execute("PRAGMA journal_mode = WAL")
                schema.migrate(connection)
            except sqlite3.OperationalError as error:
                raise CannotSave(f"cannot save to {path} ({error})") from None
        try:
            yield Store(connection, path)
        finally:
            # At rest a run is one file, which opens even from read-only media. An open reader prevents this.
            with suppress(sqlite3.Error):
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _creating(path: Path) -> Iterator[sqlite3.Connection]:
    """The database gets its name only when it is whole. The caller owns the folder."""
    check_is_free(path)
    for leftover in path.glob(f"{_UNFINISHED}*"):
        leftover.unlink()
    try:
        with closing(sqlite3.connect(path / _UNFINISHED, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")  # An unfinished one is thrown away, never rolled back.
            connection.execute(f"PRAGMA synchronous = {_SYNCHRONOUS}")
            yield connection
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot create {path} ({error}); is the disk full?") from None
    (path / _UNFINISHED).rename(path / schema.DATABASE)


@contextmanager
def filling_store(path: Path, manifest: Manifest, sessions: Iterable[int]) -> Iterator[Callable[[Rows], None]]:
    """For many rows that cost nothing to make again: they are committed once, and the run appears with all or none."""
    check_is_free(path)
    existed = path.exists()
    with _owning(path):
        try:
            with _creating(path) as connection:
                _fill(connection, manifest, {}, sessions, None)
                connection.execute("BEGIN")
                yield partial(_insert, connection)
                connection.execute("COMMIT")
        except BaseException:
            with suppress(OSError):
                (path / _UNFINISHED).unlink()
                if not existed:
                    (path / _LOCK).unlink()
                    path.rmdir()
            raise


@contextmanager
def create_store(
    path: Path, manifest: Manifest, inputs: Mapping[str, Json], sessions: Iterable[int], inherited: Rows | None = None
) -> Iterator[Store]:
    """The run appears whole or not at all."""
    check_is_free(path)
    with _owning(path):
        with _creating(path) as connection:
            _fill(connection, manifest, inputs, sessions, inherited)
        with _writing(path) as store:
            yield store


@contextmanager
def reopen_store(path: Path) -> Iterator[Store]:
    database_of(path)
    check_has_no_links(path)
    with _owning(path), _writing(path) as store:
        yield store


def memory_store(manifest: Manifest, inputs: Mapping[str, Json], sessions: Iterable[int]) -> Store:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _fill(connection, manifest, inputs, sessions, None)
    return Store(connection, Path("(in memory)"))
