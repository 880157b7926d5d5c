"""Reads expressions as JSON, and prints what this environment's fairdice makes of each: null if it is refused."""

import json
import sys
from hashlib import sha256

from fairdice_protocol.tabletop.hidden.openings import make_opening
from fairdice_protocol.tabletop.notation.arithmetic import DEFAULT_ROUNDING
from fairdice_protocol.tabletop.notation.errors import NotationError


def opening_of(typed, expression):
    """Its canonical form, its dice and its totals, under a seed that follows from what was typed."""
    seed = sha256(typed.encode()).digest()
    try:
        return make_opening("cave", 1, expression, seed, (DEFAULT_ROUNDING, "HalfEven")[seed[0] % 2], None)
    except NotationError:
        return None


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        json.dump([opening_of(typed, typed) for typed in json.load(file)], sys.stdout)
