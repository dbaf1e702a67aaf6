"""The stored format and its numbered migrations."""

import sqlite3

DATABASE = "run.sqlite"
APPLICATION_ID = 0x41545452  # "ATTR"

# Migration N takes format N-1 to format N. Never edit one that was released: add the next.
MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE sessions (session INTEGER PRIMARY KEY, end_reason TEXT NOT NULL, detail TEXT NOT NULL);
    CREATE TABLE messages (
        session INTEGER NOT NULL, position INTEGER NOT NULL, turn INTEGER NOT NULL, body TEXT NOT NULL,
        UNIQUE (session, position)
    );
    CREATE TABLE calls (
        session INTEGER NOT NULL, turn INTEGER NOT NULL, node TEXT NOT NULL, attempt INTEGER NOT NULL,
        role TEXT NOT NULL, request_hash TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, estimated INTEGER NOT NULL, cost REAL,
        kept INTEGER NOT NULL
    );
    CREATE INDEX calls_by_turn ON calls (session, turn);
    CREATE TABLE transitions (
        session INTEGER NOT NULL, position INTEGER NOT NULL, turn INTEGER NOT NULL, node TEXT NOT NULL,
        next TEXT NOT NULL, patch TEXT NOT NULL,
        UNIQUE (session, position)
    );
    CREATE TABLE turns (
        session INTEGER NOT NULL, turn INTEGER NOT NULL, outcome TEXT NOT NULL, body TEXT NOT NULL,
        UNIQUE (session, turn)
    );
    """,
    # A trial is a session that the lab plays, or calls made outside any conversation. Trials count down from -1.
    "CREATE TABLE trials (session INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, spec TEXT NOT NULL);",
)


def current_format() -> int:
    return len(MIGRATIONS)


def stored_format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Each step commits whole or not at all."""
    for number in range(stored_format(connection) + 1, current_format() + 1):
        connection.executescript(f"BEGIN; {MIGRATIONS[number - 1]} PRAGMA user_version = {number}; COMMIT;")
