"""Garbage collection in the processes that Attrition starts. A program that imports it keeps its own settings."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def collect_less_often() -> None:
    """By default the collector walks each session's short-lived objects several times a turn."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
