"""The table in docs/cheats.md: each cheat, scheme, code and moment."""

import re

from tests.support.needs import ROOT

_ROW = re.compile(r"^\| `([a-z-]+)` \| (both|sealed|blind) \| [^|]+ \| `(\w+)` \| ([^|]+) \|$", re.MULTILINE)

PROMISES = [
    (name, scheme, code, when)
    for name, schemes, code, when in _ROW.findall((ROOT / "docs/cheats.md").read_text())
    for scheme in (("sealed", "blind") if schemes == "both" else (schemes,))
]
