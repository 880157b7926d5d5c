"""The table in docs/cheats.md: each cheat, scheme, code and moment."""

import re

from fairdice_server.dishonest.cheats import CHEATS
from tests.support.needs import ROOT

_ROW = re.compile(r"^\| `([a-z-]+)` \| (both|sealed|blind) \| [^|]+ \| `(\w+)` \| ([^|]+) \|$", re.MULTILINE)

ALL_PROMISES = [
    (name, scheme, code, when)
    for name, schemes, code, when in _ROW.findall((ROOT / "docs/cheats.md").read_text())
    for scheme in (("sealed", "blind") if schemes == "both" else (schemes,))
]
PROMISES = [row for row in ALL_PROMISES if CHEATS[row[0]].rules is None]
ANY_DICE_PROMISES = [row for row in ALL_PROMISES if row not in PROMISES]
