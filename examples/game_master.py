"""Hidden rolls at a house: python game_master.py http://127.0.0.1:8765"""

import sys

from fairdice_client import sync

with sync.found_scene(sys.argv[1], "cave") as master:
    print("Players join with", master.invitation)
    bridge = master.hide("2d6+1", context="Does the bridge hold?")
    master.hide("d20adv", context="Does the troll wake?")
    print("Only the game master sees", bridge["result"][0]["total"])
    master.close(reveal=[bridge["roll"]])
    print(master.result())
    master.result().save("cave")
