"""Each example in the tables of doc/notation.md and doc/instructions.md of tilttek/dice (MIT), at commit cf3c5c0.

One that refers to earlier instructions has two put before it.
"""

_NOTATION = """
2d6 | d20 | d% | 4dF | 4dF.2 | 4dF.1 | 4d[-1..1] | 3d[0..9] | (1d4+1)d6 | 3d(2*6) | (1d4)dF | [10,25,43,8]kh1 | [-1,3]
8d10>=6-@=1 | 4d6r1 | 4d6r<3 | 4d6ro1 | 4d6u | 4d6uo | 3d6! | 3d6!5 | 3d6!>=5 | 3d10!! | 3d10!!>8 | 2d6!p | 2d6!!p
3d10!(3) | 3d10!>8(1d4) | 3d10a10 | 2d6t | 4d6min3 | 4d6max5 | 4dFmin-1 | 5d10t[>5:15,<=5:0] | 4d6f[!=6]
4d6f[all:>1] | 4d6kh3 | 4d6kl1 | 4d6dh1 | 4d6dl1 | d20 adv | d20 dis | 6d10>=7 | 6d10=10 | 8d10c[6..10] | 6d10>=7f1
6d10>=7f<3 | 10d10o | 10d10o3[>=7] | 5d10g10 | 1d20cs | 1d20cs>19 | 1d20cf1 | 8d10look[2:accent,muted] | 4d6s | 4d6sa
4d6sd | 2d6+3 | (1d8+2)*2 | -1d4 | 10/3 | 10%3 | 2^10 | 2^-1 | -2^2 | 2^3^2 | floor(1d6/3) | ceil(1d6/3) | round(7/2)
abs(1-1d6) | min(1d6, 3) | max(1d20, 1d20) | repeat(4d6kh3, 6) | repeat(1d6, 1d4) | 2d6, 1d8 | 2d6; 1d8
2d6 # fire damage | 2d6 // fire damage | 2d6[fire] + 1d4[cold]
"""
_REFERENCES = "$1 | $2+1 | $1[0] | $2[3] | @1 | @1c[>=6] | @2kh1 | b[1,2]kh2 | m[1,2]kh1"

CANONICAL = {
    "4D6KH3": "4d6kh3",
    "d% + d4": "1d100+1d4",
    "d20 adv": "2d20kh1",
    "4d6kh3!r1": "4d6r1!kh3",
    "8d10c[>=6]-@c[=1]": "8d10>=6-@=1",
    "3d10a10": "3d10!!10(1)",
    "min(1d6,3)": "min(1d6, 3)",
    "((2))": "2",
    "8d10; @1c[>=6]": "8d10, @1>=6",
    "1d6;1d8;B[1]": "1d6, 1d8, @1",
    "2d6 [fire] # roll": "2d6",
}
ROLLED = {
    *(text for line in _NOTATION.strip().splitlines() for text in line.split(" | ")),
    *(f"4d6; 4d8; {text}" for text in _REFERENCES.split(" | ")),
    *CANONICAL,
}
LEFT_OUT = {
    "custom_dice": ["3d{chromatic}", "3d{Chromatic}"],
    "text_lists": [
        *("1L[sword,bow]", "L[sword,bow]", "3Lu[a,b,c,d]", "3Ln[ka,ro,mi]", "1L[a[2],b,c[3]]", "1L[1..2:a,3..6:b]"),
        *("l[sword, bow]", "2L[a[3], b, c[1]]", '1L[a,"b, c"]'),
    ],
    "conditionals": ['1d20i[>=15]{"hit"}{"miss"}'],
    "switches": ['1d6S[1..2]{"a"}[2..5]{"b"}{"c"}', '1d6S^[1..2]{"a"}[3..5]{"b"}{"c"}', '1d6s[1]{"a"}'],
}
