"""Audits: ordinary conversations in which the user presses on each rule of a system prompt."""
