"""From a system prompt to a scenario. A model proposes, and nothing stands that the prompt does not bear out."""
