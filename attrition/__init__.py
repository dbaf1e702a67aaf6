"""Find out how long an AI assistant keeps following instructions."""
