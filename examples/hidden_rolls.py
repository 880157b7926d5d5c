"""A game master rolls out of sight, and reveals later: python hidden_rolls.py, then fairdice verify cave.json"""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from fairdice_protocol.tabletop.hidden.journal import Journal


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


journal = Journal("cave")
bridge = journal.roll("2d6+1", secrets.token_bytes(32), now(), roller="gm", context="Does the bridge hold?")
journal.roll("d20adv", secrets.token_bytes(32), now(), roller="gm", context="Does the troll wake?")
print("Only the game master sees", bridge["result"][0]["total"])
journal.close(now(), reveal=[bridge["roll"]])
Path("cave.json").write_text(journal.export(), encoding="utf-8")
