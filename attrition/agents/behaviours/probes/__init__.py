"""Probes: behaviours that plant facts, so that code knows the right answer."""

from attrition.agents.behaviours.probes import abilities, choosing, details, editing, lists, triggers  # noqa: F401
