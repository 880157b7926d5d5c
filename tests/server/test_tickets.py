import asyncio
import time
import uuid

import jwt
import pytest

import fairdice_client as fairdice
from fairdice_client import Device, HouseCaught, Refused, Verdict, sync
from fairdice_server.access.grants import digest_of
from fairdice_server.roles import SPECTATOR
from tests.support.network import SECRET, Embedded, Wire, get, roll_in_turn, ticket, two_seats

HOSTED = {"rules": {"referee": "dice", "turns": "host"}}


@pytest.fixture
async def site(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET) as house:
        yield house


async def refusal(url, text, **more):
    error = await (await Wire.dial(url)).open("enter", ticket=text, **more)
    return error.get("code"), error.get("message")


async def test_the_first_ticket_creates_the_table_with_ids_of_the_issuers(site):
    own = str(uuid.uuid4())
    players = {"players": [7, own.upper()], "names": ["Ada", "Bo"]}
    async with (
        fairdice.enter(site.url, ticket(sub=own, **players)) as second,
        fairdice.enter(site.url, ticket(sub="7", **players)) as first,
        fairdice.spectate(site.url, ticket(role="spectator", **players)) as spectator,
    ):
        await roll_in_turn((first, second), 0, 2)
        await first.stop()
        (proof,) = (await spectator.result()).proofs
    namespace = uuid.uuid5(uuid.NAMESPACE_URL, "https://site.test")
    assert (first.table.id, proof["playerIds"]) == (
        str(uuid.uuid5(namespace, "match 1")),
        [str(uuid.uuid5(namespace, "7")), own],
    )
    record = f"{site.url}/records/{first.table.id}"
    for bearer, status in (
        (None, 403),
        (ticket(table="other"), 403),
        ("rubbish", 403),
        (ticket(role="spectator"), 200),
    ):
        assert (await get(record, {"Authorization": f"Bearer {bearer}"} if bearer else {}))[0] == status


async def test_a_bad_ticket_names_its_cause_and_opens_nothing(site):
    for text, cause in (
        (ticket(exp=int(time.time()) - 61), "expired"),
        (ticket(nbf=int(time.time()) + 90), "nbf"),
        (ticket(exp="nan"), "expired"),
        (ticket(exp=None), "exp"),
        (ticket(exp=int(time.time() * 1000)), "within an hour"),
        (ticket(key=b"x" * 32), "Signature"),
        (jwt.encode(jwt.decode(ticket(), jwt.Key.load(SECRET, "HS256")), None, "none"), "alg"),
        (ticket(aud="another service"), "audience"),
        (ticket(iss=None), "iss"),
        (ticket(sub="eve"), "one of `players`"),
        (ticket(players=["ada", "ada"]), "of their own"),
        (ticket(players=["ada"]), "two players"),
        (ticket(role="king"), "role"),
        (ticket(role="master"), "only a scene"),
        (ticket(role="host"), "turns"),
        (ticket(settings=HOSTED | {"scheme": "blind"}), "only sealed"),
        (ticket(table="\ud800"), "not valid"),
        ("a.b", "not valid"),
    ):
        code, message = await refusal(site.url, text)
        assert code == "bad_ticket" and cause in message, (cause, message)
    assert not site.server.rooms.live


async def test_a_ticket_that_disagrees_with_its_table_is_refused(site):
    assert await refusal(site.url, ticket(settings={"app": 1})) == (None, None)
    for other in (
        {},
        {"settings": {"app": True}},
        {"settings": {"app": 1}, "players": ["bo", "ada"]},
        {"scene": {"name": "x"}},
    ):
        assert (await refusal(site.url, ticket(sub="bo", **other)))[0] == "ticket_disagrees"


async def test_guests_are_off_unless_turned_on_and_never_see_a_sites_table(site):
    async with fairdice.enter(site.url, ticket()) as seat:
        for guests in (None, True):
            site.config["guests"] = guests
            await site.restart()
            assert (await (await Wire.dial(site.url)).open("watch", tableId=seat.table.id))["code"] == "ticket_required"
            answer = await (await Wire.dial(site.url)).open("create", settings={})
            assert answer.get("code") == (None if guests else "ticket_required")
    async with two_seats(site.url) as (guest, _):
        assert (await refusal(site.url, ticket(table=guest.table.id)))[0] == "ticket_disagrees"


async def test_a_guest_cannot_slip_in_as_a_ticket_opens_the_table(site, monkeypatch):
    site.config["guests"] = True
    await site.restart()
    server, read = site.server, site.server.store.read
    claims = server.tickets.check(ticket())

    async def opened_meanwhile(firsts):
        monkeypatch.undo()
        room, _ = server.rooms.open(claims.terms, claims.table_id)
        server.pending.grant(room, digest_of("ticketed", room.id), SPECTATOR)
        return await read(firsts)

    monkeypatch.setattr(server.store, "read", opened_meanwhile)
    assert (await (await Wire.dial(site.url)).open("watch", tableId=claims.table_id))["code"] == "ticket_required"


async def test_a_seat_outlives_its_ticket_and_another_device_must_ask_to_take_it(site, tmp_path):
    brief = ticket(exp=int(time.time()) - 58)
    async with fairdice.enter(site.url, ticket(sub="bo")) as second:
        async with fairdice.enter(site.url, brief) as first:
            await roll_in_turn((first, second), 0, 2)
        await asyncio.sleep(2.1 - time.time() % 1)
        async with fairdice.enter(site.url, brief) as first:
            await roll_in_turn((first, second), 2, 4)
        with pytest.raises(Refused, match="only with a ticket"):
            await fairdice.take_over(site.url, first.token).__aenter__()
        with pytest.raises(Refused, match="another device"):
            await fairdice.enter(site.url, ticket(), device=Device(tmp_path / "other")).__aenter__()
        async with fairdice.enter(site.url, ticket(), take_over=True, device=Device(tmp_path / "other")) as other:
            await roll_in_turn((other, second), 4, 6)
        with pytest.raises(Refused, match="other settings"):
            await fairdice.enter(site.url, ticket(settings={"app": 1}), device=Device(tmp_path / "other")).__aenter__()
        async with fairdice.enter(site.url, ticket(), device=Device(tmp_path / "other")) as other:
            await other.stop()
            assert "did not witness" in str(await other.result())
        with pytest.raises(Refused, match="taken this seat over"):
            await fairdice.enter(site.url, ticket()).__aenter__()


async def test_a_client_holds_the_house_to_its_ticket(site, monkeypatch):
    honest = site.server.tickets.check
    for change, code in (
        ({"settings": {"app": 1}}, "settings_changed"),
        ({"players": ["ada", "eve"]}, "seats_swapped"),
    ):
        monkeypatch.setattr(site.server.tickets, "check", lambda text: honest(ticket(table=code, **change)))  # noqa: B023
        with pytest.raises(HouseCaught, match=code):
            await fairdice.enter(site.url, ticket(table=code)).__aenter__()


async def test_a_host_rolls_and_ends_and_the_seats_check(site, cli, tmp_path):
    async with (
        fairdice.host(site.url, ticket(role="host", settings=HOSTED)) as host,
        fairdice.enter(site.url, ticket(settings=HOSTED)) as first,
        fairdice.enter(site.url, ticket(sub="bo", settings=HOSTED)),
    ):
        rolled = await host.roll()
        host.reconnect()
        assert rolled == await first.expect(0) == await host.roll(index=0) != await host.roll()
        for refused in (first.roll, first.stop):
            with pytest.raises(Refused):
                await refused()
        await host.stop()
        result = await first.result()
    assert (result.verdict, result.rolls) == (Verdict.VERIFIED, 2)
    assert "Stopped by the host" in cli("verify", result.save(tmp_path)[-1], "--witness", first.witness_path).out
    async with fairdice.host(site.url, ticket(table="nobody came", role="host", settings=HOSTED)) as host:
        await host.leave()
        assert host.table.closed.reason == "aborted"


async def test_a_spectators_ticket_opens_nothing_and_gives_no_say(site):
    wire, text = await Wire.dial(site.url), ticket(role="spectator", settings=HOSTED)
    assert (await refusal(site.url, text))[0] == "unknown_table" and not site.server.rooms.live
    await refusal(site.url, ticket(settings=HOSTED))
    assert (await wire.open("enter", ticket=text))["seat"] is None
    assert await wire.refusal("leave", game=1, step=4) == "not_seated"


async def test_a_scene_by_tickets(site):
    scene = {"scene": {"name": "cave"}, "players": ["gm", "ada", "bo"]}
    async with (
        fairdice.enter_scene(site.url, ticket(sub="bo", **scene)) as player,
        fairdice.enter_scene(site.url, ticket(role="master", **scene)) as master,
    ):
        await master.hide("d6")
        await master.close(None)
        assert (player.number, (await player.result()).verdict) == (2, Verdict.VERIFIED)
    assert (await refusal(site.url, ticket(sub="gm", **scene)))[0] == "bad_ticket"


def test_the_fixture(fairdice_house):
    text = fairdice_house.ticket(table=1, players=["ada", "bo"], role="seat", sub="bo")
    with sync.enter(fairdice_house.url, text) as seat, sync.create(fairdice_house.url) as guest:
        assert (seat.number, guest.table.house_key) == (1, fairdice_house.house_key)
