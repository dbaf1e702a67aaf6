"""CELLO's samples and answers, samples in readable YAML, and the English pack."""
