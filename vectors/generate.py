"""Writes the test vectors into this folder, or into the one given. It needs Python and the `openssl` program."""

import shutil
import sys
from pathlib import Path

from any_dice_cases import any_dice_proofs, any_dice_records
from cases import spelled
from kit import BlindGame, Json, SealedGame, canonical, dice_from, seal_code
from proof_cases import blind_cases, sealed_cases
from record_cases import record_cases

LARGEST = 2**32 - 1


def primitives() -> Json:
    """Each step on its own, for finding where another implementation goes astray."""
    game, blind = SealedGame("plain"), BlindGame("plain")
    values = [
        {"b": [], "a": {}},
        {"\ue000": 0, "\U00010000": 0},
        '\x00\b\t\n\x1f\x7f"\\/\u2028é',
        [5.0, -0.0, 1 - 2**53],
    ]
    # No real block has fewer than two usable bytes: the odds are below 2^-180. These blocks are made up.
    runs = [[bytes([252, 253, 254, 255, 251, 0] + [9] * 26)], [bytes([255] * 31 + [4]), bytes([252] * 32), bytes(32)]]
    counters = [(0, 0), (0, 1), (1, 0), (LARGEST, 0), (LARGEST, LARGEST)]
    return {
        "canonicalJson": [{"value": value, "text": canonical(value)} for value in values],
        "rejection": [{"blocks": [block.hex() for block in run], "dice": dice_from(run)} for run in runs],
        "sealed": {
            "proof": game.proof(0),
            "sealCode": seal_code(game.seal),
            "pledges": [game.pledge(seat).hex() for seat in (0, 1)],
            "blocks": [{"index": n, "block": b, "hmac": game.block(n, b).hex()} for n, b in counters],
            "largestRoll": {"index": LARGEST, "dice": game.dice(LARGEST)},
        },
        "blind": {"gameId": blind.head["gameId"], "links": [blind.links(position) for position in range(3)]},
    }


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    index = []
    folders = {"sealed": sealed_cases(), "blind": blind_cases(), "records": record_cases()}
    folders |= {"any-dice": any_dice_proofs(), "any-dice-records": any_dice_records()}
    for folder, cases in folders.items():
        shutil.rmtree(root / folder, ignore_errors=True)
        (root / folder).mkdir(parents=True)
        for name, content, expected in cases:
            (root / folder / f"{name}.json").write_bytes(content)
            index.append({"file": f"{folder}/{name}.json", **expected})
    (root / "index.json").write_bytes(spelled(index))
    (root / "primitives.json").write_bytes(spelled(primitives()))


if __name__ == "__main__":
    main()
