"""`fairdice scene reveal` and `close` ask a person at a terminal first."""

import os
import pty
import subprocess

from tests.support.network import FAIRDICE


def at_a_terminal(*words, answer=""):
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    status = subprocess.call([*FAIRDICE, "scene", *words], stdin=theirs, stdout=theirs, stderr=theirs, timeout=60)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return status, shown


def test_nothing_is_published_until_the_game_master_agrees(served, cli):
    cli("scene", "open", served.url, "cave", "--beacon", "none")
    roll, *_ = (
        cli("scene", "hide", "d1+6", "--context", why, "--json").json["roll"] for why in ("Trap", "Door", "Pit")
    )

    status, shown = at_a_terminal("close", roll, answer="\n")
    assert status == 2 and "= 7 [1]  (Trap)" in shown and "Door" not in shown and "stay withheld: 2" in shown
    assert "Revealed" not in cli("scene", "log").out

    status, shown = at_a_terminal("reveal", roll, answer="y\n")
    assert status == 0 and shown.index("Go ahead?") < shown.index("Revealed")

    status, shown = at_a_terminal("close", "--all", "--yes")
    assert status == 0 and "Go ahead?" not in shown and "The scene is closed" in shown
