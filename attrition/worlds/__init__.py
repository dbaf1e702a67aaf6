"""Worlds: what answers the tool calls of an assistant."""
