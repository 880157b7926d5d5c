"""Changes one value, line or word, and leaves the rest well formed. Changed bytes rarely get past a JSON parser."""

import json
import re

from tests.fuzz.targets import BETWEEN_FILES


class Members(list):
    """An object as its pairs, so that a key can be repeated."""


class Raw(str):
    """JSON that Python would not write."""


ODD_VALUES = [
    *(None, True, False, 0, 1, 2, -1, 25, 0.5, 1.0, 2**32 - 1, 2**32, 2**53 - 1, 2**63, -(2**63) - 1, 10**400),
    *("", "0", "1e999", "nan", "\ud800", "\n", "\x1b[2J", "{x}", "é", "0" * 64, "f" * 64, "f" * 128),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999Z", "00000000-0000-0000-0000-000000000000"),
    *map(Raw, ("[]", "{}", "[[]]", '{"0":1}', '{"\\ud800":1}', "-0", "1e999", "1e-999", "1e17", "9" * 5000)),
    *(Raw("[" * depth + "]" * depth) for depth in (60, 64, 400, 900, 2000)),
]
_WORD = re.compile(rb"[0-9]+|[A-Za-z]+|\s+|.", re.S)


def mutated(data, random, donor):
    """`donor` is another input, to borrow pieces from."""
    files = data.split(BETWEEN_FILES)
    n = random.randrange(len(files))
    donors = donor.split(BETWEEN_FILES)
    files[n] = _file(files[n], random, donors[n % len(donors)])
    return BETWEEN_FILES.join(files)


def _file(data, random, donor):
    if changed := _json(data, random, donor):
        return changed
    lines, spare = data.split(b"\n"), donor.split(b"\n")
    if len(lines) > 1 and random.random() < 0.4:
        return b"\n".join(_rearranged(lines, random, spare))
    n, other = random.randrange(len(lines)), random.choice(spare)
    words = [*_WORD.findall(other), b"%d" % random.choice((0, 1, random.randrange(70), 10**9, 10**30))]
    lines[n] = _json(lines[n], random, other) or b"".join(_rearranged(_WORD.findall(lines[n]), random, words))
    return b"\n".join(lines)


def _json(data, random, donor):
    try:
        value = _read(data)
        return _write(_value(value, random, donor)).encode() if isinstance(value, Members) else None
    except ValueError, RecursionError:
        return None


def _value(value, random, donor):
    if isinstance(value, list) and value and random.random() < 0.85:
        # Mostly towards the larger parts, where most of the values are.
        (n,) = random.choices(range(len(value)), [len(repr(item)) ** 0.5 for item in value])
        if isinstance(value, Members):
            value[n] = value[n][0], _value(value[n][1], random, donor)
        else:
            value[n] = _value(value[n], random, donor)
        return value
    if isinstance(value, list) and random.random() < 0.7:
        kin = [one for one in _parts(donor) if type(one) is type(value) and one]
        spare = random.choice(kin) if kin else []
        if isinstance(value, Members):
            spare = [*spare, *((key, random.choice(ODD_VALUES)) for key, _ in value)]
        return type(value)(_rearranged(value, random, spare))
    if type(value) is int and random.random() < 0.6:
        return value + random.choice((-1, 1, 1000))
    if isinstance(value, str) and random.random() < (0.9 if value.startswith("{") else 0.3):
        text = value.encode(errors="replace")  # A record and a witness hold their events as strings.
        return _file(text, random, text).decode(errors="replace")
    kin = [one for one in _parts(donor) if type(one) is type(value)]
    return random.choice(kin if kin and random.random() < 0.4 else ODD_VALUES)


def _rearranged(items, random, spare):
    start = random.randint(0, len(items))
    end = start + random.choice((0, 1, 1, 2, len(items)))
    borrowed = random.sample(spare, min(1, len(spare)))
    middle = random.choice(([], borrowed, borrowed, items[start:end] * 2, items[start:end][::-1]))
    return items[:start] + middle + items[end:]


def _parts(data):
    try:
        parts = [_read(data)]
    except ValueError, RecursionError:
        return []
    for part in parts:
        if isinstance(part, list):
            parts += [value for _, value in part] if isinstance(part, Members) else part
    return parts


def _read(data):
    return json.loads(data, object_pairs_hook=Members)


def _write(value):
    if isinstance(value, Members):
        return "{" + ",".join(f"{json.dumps(key)}:{_write(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_write, value)) + "]"
    return value if isinstance(value, Raw) else json.dumps(value)
