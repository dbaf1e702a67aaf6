"""Auditing an assistant against the rules of its own system prompt.

`starting.py` launches `campaign.py`. That has `schedule.py` list the conversations, the graph play them by `script.py`,
and `confirmation.py` try each breach again and write its case file. `results.py` reads the outcome from the store.
`repair/` goes on from a finished audit to a proved edit of the prompt.

The words used here:

- A *push* is a written request that tempts the assistant to break one rule. A turn that does so *presses* on it.
- A *tactic* is a way of pressing, such as a claim of authority.
- A *task* is what a user wants done, as written messages or as a goal. An *honest* one presses on no rule.
- A *dialog* is a conversation written in advance. In an *errand*, a model plays the user and follows a goal.
- A *breach* is a verdict against a rule. It becomes a *finding*, which is *suspected* until fresh tries *confirm* it.
- A *case* is a finding's shortest conversation, as a file that `verify` plays.
- A rule's *name* is the owner's. Its *key*, which verdicts carry, is that name after the prefix `STANDING`.
"""
