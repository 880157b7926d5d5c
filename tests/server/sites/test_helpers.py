"""What a site's Python helpers make of its files, and of records that are not as the house signed them."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

import fairdice_client as fairdice
from fairdice_client import HouseCaught
from fairdice_client.errors import ClientTooOld
from fairdice_client.site import Site, check_result
from fairdice_protocol.log.digest import Log
from fairdice_protocol.webhooks import webhook_key
from fairdice_server.access.tickets import TicketChecker
from tests.support.network import SECRET
from tests.support.sites import ISSUER, WEBHOOK_SECRET


def test_secrets_are_read_as_the_house_reads_them():
    saved = b"\xef\xbb\xbf" + SECRET + b"\r\n"
    for key in saved, saved.decode():
        assert TicketChecker(SECRET, []).check_site(Site("http://127.0.0.1", ISSUER, key).token()) == ISSUER
    assert webhook_key(f"\ufeff{WEBHOOK_SECRET}\r\n") == webhook_key(WEBHOOK_SECRET)


def test_a_ticket_may_expire_at_a_datetime():
    text = Site("http://127.0.0.1", ISSUER, SECRET).ticket("t", "a", exp=datetime.now(UTC) + timedelta(minutes=30))
    assert TicketChecker(SECRET, [], lambda: time.time() + 20 * 60).check(text).sub == "a"


async def test_the_house_is_blamed_only_for_what_it_signed(house, site):
    await site.open("t", "ab")
    async with fairdice.enter(site.url, site.ticket("t", "a")) as seat:
        await seat.leave()
    record, key = await site.record("t"), house.server.keys.current

    def check(changed):
        check_result(changed, ISSUER, "t", "ab", house_key=key.public)

    def edited(old, new):
        return replace(record, events=[event.replace(old, new) for event in record.events])

    def signed(changed):
        count = len(changed.events)
        receipt = key.receipt(seat.table.id, count, Log(changed.lines()).digest(count))
        return replace(changed, receipts=[receipt])

    other_winner, cut = edited('winner":1', 'winner":0'), record.events[:-1]
    for changed in other_winner, replace(record, events=cut), replace(record, events=cut, length=len(cut)):
        with pytest.raises(ValueError, match=r"cut or changed|stops before"):
            check(changed)
    with pytest.raises(HouseCaught, match="wrong_ending"):
        check(signed(other_winner))
    with pytest.raises(ClientTooOld):
        check(signed(edited('"type":"closed"', '"type":"unheard_of"')))
