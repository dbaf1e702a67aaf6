"""Editing a prompt after an audit, and proving that the edit works."""
