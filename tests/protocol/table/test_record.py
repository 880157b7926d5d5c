import json
import re
from hashlib import sha256

import pytest

from fairdice_protocol.backgammon.rules import preset
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.record import Record, compare_records, signed_length
from fairdice_protocol.log.signing import HouseKey, same_house, successors
from fairdice_protocol.table import actions
from fairdice_protocol.table.record import check_record, find_gap
from tests.support.tables import Bench


def short_match(scheme, names=("North", "South")):
    bench = Bench(scheme=scheme, names=names, rules=preset("backgammon", 0, games=2))
    for _ in range(2):
        bench.take_turn().roll().act(actions.Resign(1)).act(actions.Accept())
    return bench


def verified(lines):
    try:
        return find_gap(check_record(Record.of(lines))) is None
    except RuleError:
        return False


def renumbered(lines):
    return [re.sub(rb'"n":\d+', b'"n":%d' % n, line, count=1) for n, line in enumerate(lines)]


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
def test_any_changed_dropped_added_or_reordered_event_fails(scheme):
    log = short_match(scheme).table.log.events
    assert verified(log)
    for n, line in enumerate(log):
        event = json.loads(line)
        later = json.dumps({**event, "at": event["at"] + 1}, separators=(",", ":")).encode()
        alterations = [[], [line, line], [line + b" "], [later]]
        digits = [match.start() for match in re.finditer(rb"\d", line)]
        alterations += [[line[:at] + bytes([line[at] ^ 1]) + line[at + 1 :]] for at in digits[:: len(digits) // 3]]
        candidates = [[*log[:n], *replacement, *log[n + 1 :]] for replacement in alterations]
        candidates += [[*log[: n - 1], line, log[n - 1], *log[n + 1 :]]] if n else []
        for candidate in candidates:
            assert not verified(candidate), candidate[n : n + 1]
            assert renumbered(candidate) == log or not verified(renumbered(candidate))


def test_two_signed_logs_of_one_table_convict_the_house_and_a_doctored_copy_does_not():
    one, other = short_match("sealed").record(), short_match("sealed", ("North", "East")).record()
    with pytest.raises(RuleError, match="two different accounts"):
        compare_records(one, other)
    doctored = Record.of([line.replace(b"South", b"East") for line in one.lines()])
    assert (signed_length(one), signed_length(doctored)) == (one.length - 1, 0)
    compare_records(one, doctored)
    compare_records(one, Record.of(one.lines()[:9]))


def test_a_key_is_handed_over_only_with_both_signatures():
    first, second, third, stranger = (HouseKey(bytes([n]) * 32) for n in range(4))
    line = [first.hand_over(second), second.hand_over(third)]
    assert successors(first.public, line) == [first.public, second.public, third.public]
    assert successors(third.public, line) == [third.public]
    assert same_house(third.public, first.public, line)
    claim = stranger.hand_over(stranger)
    assert not same_house(
        third.public,
        stranger.public,
        [type(claim)(stranger.public, third.public, claim.old_signature, claim.new_signature)],
    )


def test_a_digest_is_right_in_whatever_order_it_is_asked_for():
    log = Log(b"%d" % n for n in range(1100))
    for count in (0, 255, 700, 256, 3, 1024, 512, 1100, 1023, 257):
        assert log.digest(count) == sha256(b"".join(line + b"\n" for line in log.events[:count])).hexdigest()
