"""Writes an equation on one line, from Office's markup for mathematics or from MathML."""

import re

from lxml import etree

from qa_models.documents.formats.package import Node, name_of, value_of
from qa_models.documents.formats.word_styles import is_on, settings_of

# What stands before each of an element's parts.
_SIGNS = {
    **dict.fromkeys(["f", "mfrac"], ("", "/")),
    **dict.fromkeys(["sSup", "msup", "limUpp"], ("", "^")),
    **dict.fromkeys(["sSub", "msub", "limLow", "munder"], ("", "_")),
    **dict.fromkeys(["sSubSup", "msubsup", "munderover"], ("", "_", "^")),
    "nary": ("_", "^", " "),
    "func": ("", " "),
}
_BETWEEN = {"m": "; ", "mr": ", ", "mtable": "; ", "mtr": ", ", "eqArr": "; ", "oMathPara": "; "}
_UNSEEN = "vanish", "strike", "dstrike"
_SILENT = "annotation", "annotation-xml", "mphantom", "del", "moveFrom"


def spell(node: Node) -> str:
    """Returns an equation as one would type it: "(a+b)/2", "x^2"."""
    name = name_of(node)
    if name in ("t", "mi", "mn", "mo", "mtext", "ms"):
        return re.sub(r"[\u2061-\u2064]", "", node.text or "")  # Operators that are not seen.
    unseen = name == "r" and any(is_on(settings_of(own), look) for own in node for look in _UNSEEN)
    if name in _SILENT or unseen:
        return ""
    inner = [child for child in node.iterchildren(etree.Element) if name_of(child)[-2:] != "Pr"]
    parts = list(map(spell, inner))

    def sign(setting: str, default: str) -> str:
        given = value_of(node, f"{name}Pr/{setting}")
        return default if given is None else given

    if name in _SIGNS:
        signed = zip(_SIGNS[name], parts, strict=False)
        text = "".join(before + _grouped(part) for before, part in signed if part)
        return sign("chr", "\u222b") + text if name == "nary" else text
    if name == "d":
        return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
    if name in ("rad", "mroot") and len(parts) == 2:
        degree, base = parts if name == "rad" else parts[::-1]
        return f"{_grouped(base)}^(1/{degree})" if degree else f"\u221a{_grouped(base)}"
    for at in range(1, 0 if name in _BETWEEN else len(parts)):  # Or 2 and a half would read 21/2.
        touch = parts[at - 1][-1:].isalnum() and parts[at][:1].isalnum()
        before, own = name_of(inner[at - 1]), name_of(inner[at])
        if touch and (before in _SIGNS or own in ("f", "mfrac")):
            parts[at - 1] += " "
    text = _BETWEEN.get(name, "").join(parts)
    return f"\u221a{_grouped(text)}" if name == "msqrt" else text


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[-\u2212]?[\w.^]+|.|\([^()]*\)", text) else f"({text})"
