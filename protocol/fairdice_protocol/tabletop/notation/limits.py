"""How large an expression may be. All but the last two are tilttek's defaults, and so part of the format."""

MAX_LENGTH = 256
MAX_INSTRUCTIONS = 10
MAX_NUMBER = 1_000_000_000
MAX_NESTING = 32
MAX_DICE = 100
MAX_SIDES = 1000
MAX_EXTRA_DICE = 100  # Of explosions, and again of rerolls, in a whole expression.
MAX_REPETITIONS = 100

MAX_TYPED = 500  # Characters of an expression in words, with its label.
# `@` and `repeat` multiply the dice that are judged, and tilttek does not bound that. A step is about one die's work.
MAX_STEPS = 2000
