"""The client on a link that is silent, slow or limited, and at a house that is newer than it is."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

import fairdice_client as fairdice
from fairdice_client import Verdict
from fairdice_client.following import reconnect
from fairdice_client.options import Options
from tests.support.network import SECRET, Embedded, Proxy, eventually, roll_in_turn, ticket, two_seats

RATE_LIMITED = json.dumps({"type": "error", "code": "rate_limited", "message": "slow down"})


@asynccontextmanager
async def relay_to(house, rewrite=lambda message: []):
    """Passes messages both ways. What `rewrite` returns for one of the house's is sent in its place."""
    relay = SimpleNamespace(paths=[], openings=[], rewrite=rewrite, refusals=0)

    async def downward(near, far):
        with suppress(ConnectionClosed):
            async for text in far:
                for message in relay.rewrite(json.loads(text)) or [text]:
                    await near.send(message if isinstance(message, str) else json.dumps(message))

    async def handle(near):
        relay.paths.append(near.request.path)
        async with connect(house.url.replace("http", "ws"), close_timeout=0.1) as far:
            task = asyncio.create_task(downward(near, far))
            with suppress(ConnectionClosed):
                async for text in near:
                    if "version" in (message := json.loads(text)):
                        relay.openings.append(message)
                    if len(relay.openings) <= relay.refusals:
                        await near.send(RATE_LIMITED)
                    else:
                        await far.send(text)
            task.cancel()

    async with serve(handle, "127.0.0.1", 0, close_timeout=0.1) as server:
        relay.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield relay


def in_place_of(kind, **changes):
    return lambda message: [message | changes] if message["type"] == kind else []


def with_tags(message):
    return [compact(message), {"type": "tag", "tag": f"after {message['n']}"}] if "n" in message else []


def compact(message):
    return json.dumps(message, separators=(",", ":"), ensure_ascii=False)


async def test_an_unknown_event_stops_the_client_without_blame_and_the_witness_plays_on(house, home):
    async with (
        relay_to(house, in_place_of("rolled", type="juggled")) as relay,
        fairdice.create(relay.url) as first,
        fairdice.join(first.invitation.replace(relay.url, house.url)) as second,
    ):
        with pytest.raises(fairdice.ClientTooOld, match=r"this client is too old.*'juggled'") as stopped:
            await first.roll()
        await first.__aexit__()
        async with fairdice.resume(first.witness_path, house.url) as upgraded:
            await roll_in_turn((upgraded, second), 0, 2)
            await upgraded.stop()
            assert (await upgraded.result()).verdict is Verdict.VERIFIED
    assert stopped.value.verdict is Verdict.UNREADABLE and not (home / "evidence").exists()


async def test_an_unknown_event_in_place_of_dice_that_are_owed_is_incomplete(house):
    async with (
        relay_to(house, in_place_of("asked", type="juggled")) as relay,
        fairdice.create(relay.url, fairdice.Settings(scheme="blind")) as first,
        fairdice.join(first.invitation.replace(relay.url, house.url)),
    ):
        with pytest.raises(fairdice.ClientTooOld, match="still owes dice") as stopped:
            await first.roll()
    assert stopped.value.verdict is Verdict.INCOMPLETE


async def test_an_unknown_kind_of_log_is_no_accusation_either(house):
    async with fairdice.create(house.url) as seat, relay_to(house, in_place_of("opened", type="begun")) as relay:
        with pytest.raises(fairdice.ClientTooOld):
            await fairdice.watch(relay.url, seat.table.id).__aenter__()


async def test_an_unknown_notice_is_ignored(house):
    def chatter(message):
        return [{"type": "weather", "at": 5}, compact(message)] if message["type"] != "hello" else []

    async with relay_to(house, chatter) as relay, two_seats(relay.url) as seats:
        await roll_in_turn(seats, 0, 2)
    assert b"weather" not in seats[0].witness_path.read_bytes()


@pytest.mark.parametrize("changes", [{"seat": "north"}, {"colour": "red"}, {"type": 7}, {"type": "presence"}])
async def test_a_known_type_with_bad_fields_is_still_malformed(house, changes, monkeypatch):
    monkeypatch.setattr("fairdice_client.following.evidence._WAIT_SECONDS", 0.1)
    async with relay_to(house, in_place_of("seated", **changes)) as relay:
        with pytest.raises(fairdice.HouseCaught, match="malformed_event"):
            await fairdice.create(relay.url).__aenter__()


async def test_a_call_for_the_other_kind_of_log_is_refused_and_changes_nothing(house, home):
    async with fairdice.found_scene(house.url, "cave") as master:
        token = master._checker.agreement.opening.token
    async with fairdice.create(house.url) as seat:
        for call, message in [
            (fairdice.take_over(house.url, token), "that is a scene"),
            (fairdice.take_over(house.url, token), "that is a scene"),
            (fairdice.watch(house.url, master.scene.id), "that is a scene"),
            (fairdice.watch_scene(house.url, seat.table.id), "that is a table"),
        ]:
            with pytest.raises(fairdice.Refused, match=message):
                await call.__aenter__()
    async with fairdice.resume_scene(master.witness_path) as again:
        assert (await again.throw("d1")).totals == (1,)
    assert not (home / "evidence").exists()


async def test_the_latest_tag_is_shown_after_a_reconnection_and_after_a_restart(house):
    async with relay_to(house, with_tags) as relay:
        async with two_seats(relay.url) as seats:
            await roll_in_turn(seats, 0, 40)
            await seats[0].receipt()  # By then the last tag has come.
            seats[0].reconnect()
            await eventually(lambda: len(relay.openings) == 3)
            assert relay.openings[2]["tag"] == f"after {len(seats[0].table.log.events) - 1}"
            await roll_in_turn(seats, 40, 42)
            await seats[0].receipt()
        async with fairdice.resume(seats[0].witness_path) as again:
            assert relay.openings[3]["tag"] == f"after {len(again.table.log.events) - 1}"
    assert relay.paths == ["/?notices=time,tag"] * 4 and ["tag" in one for one in relay.openings[:2]] == [False] * 2
    assert seats[0].witness_path.read_text().count('"type":"tag"') < 20


async def test_a_tag_is_saved_while_the_process_runs_so_that_it_survives_a_kill(house, tmp_path, monkeypatch):
    monkeypatch.setattr("fairdice_client.following.follower._SAVE_TAG_SECONDS", 0.05)
    async with relay_to(house, with_tags) as relay, fairdice.create(relay.url) as seat:
        await eventually(lambda: '"after 1"' in seat.witness_path.read_text())
        async with fairdice.resume(shutil.copy(seat.witness_path, tmp_path / "killed.witness")):
            assert relay.openings[-1]["tag"] == "after 1"


async def test_a_tag_never_follows_a_cheat_in_the_witness(house, monkeypatch):
    monkeypatch.setattr("fairdice_client.following.evidence._WAIT_SECONDS", 0.1)
    forge = in_place_of("seated", seat=1)
    async with relay_to(house, lambda message: forge(message) or with_tags(message)) as relay:
        with pytest.raises(fairdice.HouseCaught) as caught:
            await fairdice.create(relay.url).__aenter__()
    with pytest.raises(fairdice.HouseCaught):
        await fairdice.resume(caught.value.witness).__aenter__()


async def test_a_seat_that_acts_while_the_evidence_is_gathered_sends_nothing(house, monkeypatch):
    monkeypatch.setattr("fairdice_client.following.evidence._WAIT_SECONDS", 0.3)

    def forge(message):
        if message["type"] == "mixed":
            return [compact(message), {"type": "left", "n": 11, "at": message["at"], "seat": 0, "step": 10}]
        return [{"type": "weather"}] if message["type"] == "receipt" else []

    async with (
        relay_to(house, forge) as relay,
        fairdice.create(relay.url) as first,
        fairdice.join(first.invitation.replace(relay.url, house.url)),
    ):
        await eventually(lambda: '"left' in first.witness_path.read_text().replace("\\", ""))
        with pytest.raises(fairdice.HouseCaught):
            await first.roll()
    with pytest.raises(fairdice.HouseCaught, match="forged_decision"):
        await fairdice.resume(first.witness_path).__aenter__()


async def test_a_host_asks_for_tags_and_a_spectator_does_not(tmp_path):
    async with Embedded(tmp_path, ticket_secret=SECRET) as house, relay_to(house, with_tags) as relay:
        settings = {"rules": {"referee": "dice", "turns": "host"}}
        async with fairdice.enter(house.url, ticket(settings=settings)):
            for call, role in ((fairdice.spectate, "spectator"), (fairdice.host, "host")):
                async with call(relay.url, ticket(role=role, sub=None, settings=settings)):
                    pass
    assert relay.paths == ["/?notices=time", "/?notices=time,tag"]


async def test_a_newcomer_that_is_rate_limited_waits_within_its_patience(house, monkeypatch):
    monkeypatch.setattr("fairdice_client.following.connection._RATE_LIMITED_PAUSE", 0.05)
    async with relay_to(house) as relay:
        relay.refusals = 2
        async with fairdice.create(relay.url) as seat:
            assert seat.number == 0 and len(relay.openings) == 3
        relay.refusals = 1000
        with pytest.raises(fairdice.Refused, match="slow down"):
            await fairdice.create(relay.url, patience=0.4).__aenter__()


async def test_a_slow_link_is_kept_while_bytes_arrive_and_left_once_they_stop(house):
    class Slow(Proxy):
        delay = 0

        async def _pipe(self, number, reader, writer):
            async def trickle(size):
                data = await reader.read(16 if self.delay else size)
                await asyncio.sleep(self.delay)
                return data

            await super()._pipe(number, SimpleNamespace(read=trickle), writer)

    async with (
        two_seats(house.url) as seats,
        Slow(house.port) as proxy,
        fairdice.watch(proxy.url, seats[0].table.id, keepalive=0.3) as spectator,
    ):
        proxy.delay = 0.05  # One event takes longer than a ping may, and a pong would wait behind them all.
        await roll_in_turn(seats, 0, 2)
        await spectator.until(lambda: spectator.table.roll_count == 2)
        assert proxy.accepted == 1
        proxy.swallow()
        await eventually(lambda: proxy.accepted == 2)
    assert 2 * Options().keepalive == 8


async def test_an_attempt_that_hangs_is_given_up_and_the_next_gets_longer(monkeypatch):
    allowed = []

    async def hang(uri, open_timeout, **options):
        allowed.append(open_timeout)
        raise TimeoutError if len(allowed) < 5 else asyncio.CancelledError

    monkeypatch.setattr(reconnect, "connect", hang)
    monkeypatch.setattr(reconnect, "pause_before_retry", lambda outage: 0)
    with pytest.raises(asyncio.CancelledError):
        await reconnect.Reconnector().connect("ws://127.0.0.1:1")
    assert allowed == [3, 6, 12, 20, 20]
