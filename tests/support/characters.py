"""Characters for Hypothesis to draw."""

from hypothesis import strategies as st

# The same as `codec="utf-8"`, for which Hypothesis takes seconds to try every code point.
ENCODABLE = st.characters(exclude_categories=["Cs"])
