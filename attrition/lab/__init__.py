"""Trials: playing a conversation again to confirm, shrink, diagnose or verify a failure."""
