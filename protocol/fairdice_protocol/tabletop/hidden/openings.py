"""Makes a hidden roll."""

from ..notation.parsing import parse
from ..notation.rolling import roll
from ..notation.stream import Stream
from .entries import MAX_BYTES, Json, is_text, roll_id
from .php_json import MAX_DEPTH, depth, spelled

_LEVELS_ABOVE_AN_OPENING = 3
_ENTRY_BYTES = 1300  # More than an entry takes beside its opening, with the longest scene and roller.
_LARGEST_ROLL_BYTES = 100_000  # More than 300 dice and 256 characters of arithmetic take, with the closing entry.
_LARGEST_OPENING_BYTES = _LARGEST_ROLL_BYTES - 3 * _ENTRY_BYTES  # Only `repeat` and `@` can lead to more.


def canonical(expression: str) -> str:
    """Of notation alone. Wording is understood by whoever asks for a roll, and never reaches a log."""
    return str(parse(expression, portable=True))


def check_context(context: str | None) -> None:
    if not is_text(context, 1024):
        raise ValueError("a context has 1 to 1,024 bytes, with no control characters")


def make_opening(scene: str, position: int, expression: str, seed: bytes, rounding: str, context: str | None) -> Json:
    check_context(context)
    if not isinstance(seed, bytes) or len(seed) != 32:
        raise ValueError("a seed is 32 random bytes")
    # A verifier reads the canonical form, which can be longer than what was typed.
    expression, identifier = canonical(expression), roll_id(scene, position)
    result = roll(parse(expression), Stream.of(seed, identifier).draw, rounding)
    opening = {"roll": identifier, "scene": scene, "position": position, "expression": expression}
    return opening | {"rounding": rounding, "seed": seed.hex(), "result": result, "context": context}


def size_with(opening: Json, size: int) -> int:
    """The bytes that a journal of that size may grow to once this roll is revealed too. It must stay readable."""
    length = len(spelled(opening).encode())
    is_too_large = depth(opening) + _LEVELS_ABOVE_AN_OPENING > MAX_DEPTH or length > _LARGEST_OPENING_BYTES
    # The room is judged before the result is, or a full journal would take low rolls and refuse high ones.
    if is_too_large or size + _LARGEST_ROLL_BYTES > MAX_BYTES:
        raise ValueError("revealing this roll could make the journal too deep or too large to read")
    return size + 2 * _ENTRY_BYTES + length
