"""What searching, cutting and answering all need to know of written English."""

import re

FUNCTION_WORDS = frozenset(
    """
    a about after an and any are as at be been before being but by can could did do does for from
    had has have he her him his how i if in into is it its many may me much must my of on or our
    s shall she should so some t than that the their them then there these they this those to us
    was we were what when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)

# A sentence's last marks. The stop of an initial or of an abbreviation is none.
SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\b[a-z]\.[a-z]\.(?=\s+[^A-Z]))(?<!\b(?:e\.g|i\.e|Mrs)\.)"""
    r"""(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b[A-Z][a-z]\.(?=\s\d))(?<!\b[A-Z][a-z]{2}\.(?=\s\d))"""
    r"""["')\]\u201d\u2019]*+(?=\s++[^a-z]|\s*+$)"""
    r"|[\u3002\uff01\uff1f]"
)

_BULLET = r"[-*+\u2022\u2013\u25aa\u25cf\u25e6]"
_NUMBER = r"\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})[.)]|(?:\d+|[a-z])(?:\.\d+)+\.?|step \d+[.:]"
# What a list's item begins with: its indent, and then its bullet or its number.
LIST_MARKER = re.compile(rf"(?im)^([ \t]*+)(?:{_BULLET}|{_NUMBER})[ \t]")
