"""One round of Liar's Dice, with no referee: python liars_dice.py URL. Give the invitation to liars_dice.js."""

import sys

from fairdice_client import DiceRules, Settings, sync

RULES = DiceRules(turns="held", dice="5d6", moves=True, results=True, private=True)

with sync.create(sys.argv[1], Settings(rules=RULES), name="Python") as seat:
    print(seat.invitation, flush=True)
    game = next(seat.games())
    cup = seat.roll(private=True)  # Roll 0 is this seat's cup, and roll 1 is the opponent's.
    seat.pass_turn()

    # A bid is [count, face]: at least so many of the ten dice show that face. Each is higher than the last.
    while seat.my_turn() and (not game.moves or game.moves[-1].move != "liar"):
        count, face = game.moves[-1].move if game.moves else (0, max(cup.dice, key=cup.dice.count))
        if count >= cup.dice.count(face) + 2:
            seat.move("liar")
            break
        seat.move([count + 1, face])
        seat.pass_turn()

    seat.show(cup.index)
    if not game.rolls[1].dice:
        seat.pass_turn()
        seat.until(lambda: game.rolls[1].dice or game.ended)
    bid, call = game.moves[-2:]
    count, face = bid.move
    found = (game.rolls[0].dice + game.rolls[1].dice).count(face)
    winner = bid.seat if found >= count else call.seat
    ended = seat.state_result(winner, (1 - winner, winner))
    print(f"Bid {count} of {face}, found {found}. Seat {ended.winner} wins ({ended.reason}). {seat.result()}")
