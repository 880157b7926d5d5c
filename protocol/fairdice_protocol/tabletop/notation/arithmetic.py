"""Signed 64-bit arithmetic, with division under a chosen rounding."""

from collections.abc import Callable

from .errors import RollFailed

DEFAULT_ROUNDING = "NegativeInfinity"

# Given the floor of an inexact quotient, each says whether to take the integer above instead. The "Half" modes are
# asked only about ties.
ROUNDINGS: dict[str, Callable[[int], bool]] = {
    "NegativeInfinity": lambda floor: False,
    "PositiveInfinity": lambda floor: True,
    "TowardsZero": lambda floor: floor < 0,
    "AwayFromZero": lambda floor: floor >= 0,
    "HalfAwayFromZero": lambda floor: floor >= 0,
    "HalfTowardsZero": lambda floor: floor < 0,
    "HalfEven": lambda floor: floor % 2 == 1,
    "HalfOdd": lambda floor: floor % 2 == 0,
}


def calculate(operator: str, left: int, right: int, rounding: str) -> int:
    match operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "^":
            # Beyond this an exponent changes only the sign: the power has overflowed, or its reciprocal is nearly 0.
            power: int = left ** min(abs(right), 66 + right % 2)
            return power if right >= 0 else calculate("/", 1, power, rounding)
    if right == 0:
        raise RollFailed("zero_divisor")
    floor, remainder = divmod(left, right)
    if operator == "%":
        return remainder
    past_half = 2 * abs(remainder) - abs(right)
    if remainder and past_half and rounding.startswith("Half"):
        return floor + (past_half > 0)
    return floor + (remainder != 0 and ROUNDINGS[rounding](floor))


def within_64_bits(value: int) -> int:
    if not -(2**63) <= value < 2**63:
        raise RollFailed("overflow")
    return value
