"""Garbage collection in the processes that Attrition starts. A program that imports it keeps its own settings."""

import gc
import importlib
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def collect_less_often() -> None:
    """By default the collector walks each session's short-lived objects several times a turn."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def import_for_good(module: str) -> None:
    """Import libraries that live as long as the process, and spare the collector from walking them, even at exit.

    Call it before any of the user's code is loaded, whose objects must still be finalised.
    """
    if module in sys.modules:
        return
    gc.disable()
    try:
        importlib.import_module(module)
        gc.freeze()
    finally:
        gc.enable()
