"""Awkward values. Real shells and interpreters run them, so none may do harm as code."""

from enum import Enum


class Special(Enum):
    UNDEFINED = "undefined"
    # Ansible's inline `!vault`, which holds `SECRET`.
    ENCRYPTED = "encrypted"


Value = str | int | bool | None | Special

SECRET = "Tr0ub4dor"
# What can arrive in place of a string.
KINDS: dict[str, Value] = {
    "digits": 123456,
    "zero": 0,
    "true": True,
    "false": False,
    "null": None,
    "undefined": Special.UNDEFINED,
    "encrypted": Special.ENCRYPTED,
}
SCALARS = ("digits", "zero", "true", "false")

VALUES = {
    "plain": "Tr0ub4dor",
    "empty": "",
    "spaces": "blue moon rising",
    "leading-space": " moon",
    "trailing-space": "moon ",
    "long": "the quick brown fox " * 7 + "rests",
    "apostrophe": "o'clock",
    "quote": 'six"tall',
    "quoted": '"moon"',
    "both-quotes": "5'11\" #x",
    "backslash": "dom\\name",
    "two-backslashes": "\\\\srv\\q",
    "final-backslash": "moon\\",
    "dollar": "mo$on",
    "two-dollars": "mo$$on",
    "braced-variable": "a${moon}b",
    "substitution": "$(echo x)`echo y`",
    "ruby-variable": "a#{1}#@b#$c",
    "percent": "5%n%20%",
    "percent-brace": "a%{b}%(c)s",
    "hash": "moon #9",
    "leading-hash": "#moon",
    "colon": "moon: full",
    "semicolon": "moon ; sun",
    "markup": "<a>&amp;]]>",
    "operators": "a|b&c^d",
    "url-marks": "a/b?c@d+e=f",
    "brackets": "[a,{b}]",
    "star": "*moon",
    "tilde": "~",
    "bang": "!it's!",
    "dash": "- moon",
    "keyword": "off",
    "number": "0750",
    "exponent": "12e3",
    "accents": "na\u00efve \u6708",
    "emoji": "moon\U0001f319",
    "tab": "moon\tsun",
    "newline": "moon\nsun",
    "final-newline": "moon\n",
    "return": "moon\rsun",
    "escape": "moon\x1bsun",
    "delete": "moon\x7fsun",
    "next-line": "moon\x85sun",
    "line-separator": "moon\u2028sun",
}
