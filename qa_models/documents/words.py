"""The English words that say nothing of a text's subject."""

FUNCTION_WORDS = frozenset(
    """
    a about after an and any are as at be been before being but by can could did do does for from
    had has have he her him his how i if in into is it its many may me much must my of on or our
    s shall she should so some t than that the their them then there these they this those to us
    was we were what when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)
