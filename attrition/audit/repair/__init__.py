"""Editing a prompt after an audit, and proving that the edit works.

`campaign.py` runs it. A model writes `edits.py`'s edits, `screening.py` ranks and prunes them on the saved cases, and
`proof.py` tests the best on `conversations.py`'s fresh conversations. `pairs.py` has the statistics.
"""
