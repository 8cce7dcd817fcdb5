"""Names of columns and values that could be taken for parts of a rule."""

from hypothesis import strategies as st

PIECES = [
    *("a", "A", "x", "5", "1.5", "1,500", "é", "ß", "😀", "(1)", "rule", "null", "not", ":"),
    *(" ", "  ", "\t", "\n", "\u2028", "\u00a0"),
    *("AND", "and", "IF", "THEN", "else", "default", "true", "is", "missing", "in", "between"),
    *("=", ">", "<", "≤", "->", "-", ".", ",", "#", "//", "&", "?", '"', "'", "“", "\\", "{", "}"),
    *("(", ")", "(rescaled)", "<b>", "a=False", "x > 5", ">= 3s", "\ufeff", "inf", "seconds"),
]
names = st.one_of(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map(" ".join),
    st.text(min_size=1, max_size=4),
)
value_lists = st.lists(names, min_size=1, max_size=5, unique=True)
