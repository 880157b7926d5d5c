"""Run this twice, in two terminals: python two_players.py http://127.0.0.1:8765"""

import sys

from fairdice_client import Settings, sync

settings = Settings(app={"game": "highest total wins"})

with sync.match(sys.argv[1], settings) as seat:
    for index in range(6):
        roll = seat.roll() if index % 2 == seat.number else seat.expect(index)
        print(f"Seat {roll.seat} rolls {roll.dice}")
    seat.stop()
    result = seat.result()  # Raises HouseCaught if the house cheated.
    print(result)
    result.save("proofs")
