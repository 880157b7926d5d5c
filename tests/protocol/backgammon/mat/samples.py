"""Pieces of small match files."""


def rows(*pairs):
    return "".join(f"{number:3}) {left:30}{right}".rstrip() + "\n" for number, (left, right) in enumerate(pairs, 1))


def head(length=5, left=0, right=0):
    return f" {length} point match\n\n Game 1\n Ann : {left}{' ' * 26}Bob : {right}\n"


HEAD = head()
ROWS = rows(("65: 24/13", "21: 13/11 6/5"), ("52: 13/8 13/11", "43: 13/9 13/10"))
WINS = "      Wins 1 point\n"
RIGHT = " " * 35

# Ann closes her board with her seventh play, and from then on Bob's turns are filled in with doubles.
_CLOSING = [
    ("31: 8/5 6/5", "21: 24/21"),
    ("55: 8/3(2) 6/1*(2)", "63:"),
    ("33: 13/10 13/4*", "21: bar/23"),
    ("54: 13/4", "61: Cannot Move"),
    ("61: 13/7 10/9", "66:"),
    ("54: 7/2* 6/2", "33:"),
    ("61: 13/6", "11: Cannot Move"),
]
_WAITING = ["24/22 9/8", "24/22 8/7", "22/20 7/6", "22/21 20/18", "18/15", "21/20 15/13", "13/10", "10/7", "20/18 7/6"]
SHUT_OUT = HEAD + rows(*_CLOSING, *((f"21: {play}", "11:") for play in _WAITING)) + WINS
