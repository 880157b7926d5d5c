import asyncio
import json
import subprocess
import time
import uuid
from datetime import UTC, datetime, timedelta

import jsonschema
import pytest

import fairdice_client as fairdice
from fairdice_client import Refused, UntrustedHouse, Verdict
from fairdice_client.site import check_result
from fairdice_protocol.tickets import uuid_of
from fairdice_server import Limits
from tests.support.needs import program
from tests.support.network import SECRET, Embedded, get, roll_in_turn, ticket
from tests.support.sites import HOSTED, ISSUER, BackEnd

PAIR = {"players": ["ada", "bo"]}
AWKWARD = "round 3/board 2?#%2F'; <b>\nğ\0"


async def test_a_table_from_opening_to_its_checked_result(tmp_path, database, cli):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET, database=database) as house:
        site, players = BackEnd(house.url, f"{ISSUER}\0"), [7, AWKWARD]
        opened = await site.open(AWKWARD, players, names=["<i>Ada", "Bo"])
        assert (opened.table, opened.state, opened.awaiting) == (AWKWARD, "waiting", ("7", AWKWARD))
        assert opened.deadline == opened.start_by == opened.opened_at + timedelta(hours=1)
        await house.restart()
        assert (await site.tables(player=AWKWARD)).tables[0].names == ("<i>Ada", "Bo")
        async with (
            fairdice.enter(house.url, site.ticket(AWKWARD, AWKWARD)) as second,
            fairdice.enter(house.url, site.ticket(AWKWARD, 7)) as first,
            fairdice.spectate(house.url, site.ticket(AWKWARD)) as spectator,
        ):
            await roll_in_turn((first, second), 0, 3)
            playing = await site.table(AWKWARD)
            assert (playing.state, playing.awaiting) == ("playing", (AWKWARD,))
            assert [(game.game_id, game.seal) for game in playing.games] == [(first.game.id, first.game.seal)]
            await first.leave()
            saved = (await spectator.result()).save(tmp_path)[-1]
        (closed,) = (await site.results()).results
        assert closed == await site.table(AWKWARD) == await site.end(AWKWARD)
        assert (closed.state, closed.winner, closed.reason, closed.charged) == ("closed", AWKWARD, "left", "7")
        assert (await site.tables()).tables == []
        result = await site.result(AWKWARD)
        assert (result.winner, result.reason, result.verdict) == (AWKWARD, "left", Verdict.VERIFIED)
        assert cli("verify", saved, "--json", "--witness", first.witness_path).json["winner"] == 1


async def test_opening_is_idempotent_and_refuses_a_difference(site):
    start_by = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    body = PAIR | {"names": ["Ada", "Bo"], "settings": {"app": 1}, "startBy": start_by}
    answers = await asyncio.gather(*[site.http("PUT", "/api/tables/1", body) for _ in range(3)])
    assert sorted(answer.status for answer in answers) == [200, 200, 201]
    for _ in ("open", "closed"):
        assert (await site.http("PUT", "/api/tables/1", b"\xef\xbb\xbf" + json.dumps(body).encode())).status == 200
        for change in (
            {"players": ["bo", "ada"]},
            {"names": ["Eve", "Bo"]},
            {"settings": {"app": True}},
            {"startBy": "2001-01-01T00:00:00Z"},
        ):
            answer = await site.http("PUT", "/api/tables/1", body | change)
            assert (answer.status, answer.json["code"]) == (409, "ticket_disagrees")
        assert (await site.end(1)).reason == "aborted"


async def test_lists_go_by_cursor_and_player(tmp_path, database):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET, database=database) as house:
        site, pairs = BackEnd(house.url), ["ab", "bc", "ca", "cb", "ba"]

        async def follow(call, field, **wanted):
            found, after = [], ""
            while tables := getattr(page := await call(after=after, limit=2, **wanted), field):
                found, after = found + [table.table for table in tables], page.next
            return found, page.next

        for pair in pairs:
            await site.open(pair, pair)
        assert (await follow(site.tables, "tables"))[0] == pairs
        assert (await follow(site.tables, "tables", player="a"))[0] == ["ab", "ca", "ba"]
        for pair in pairs[:0:-1]:
            await site.end(pair)
        found, cursor = await follow(site.results, "results")
        assert found == pairs[:0:-1]
        assert (await follow(site.results, "results", player="b"))[0] == ["ba", "cb", "bc"]
        await site.end("ab")
        assert [one.table for one in (await site.results(after=cursor)).results] == ["ab"]


async def test_a_hosted_game_from_curl_alone(site):
    async def curl(method, path, body=None):
        command = [program("curl"), "-sS", "--noproxy", "*", "-w", "%{http_code}", "-X", method]
        command += ["-H", f"Authorization: Bearer {site.site.token()}", f"{site.url}/api/tables/race{path}"]
        out = await asyncio.to_thread(subprocess.check_output, command + ["-d", json.dumps(body)] * bool(body))
        return int(out[-3:]), json.loads(out[:-3])

    assert (await curl("PUT", "", PAIR | {"settings": {"rules": HOSTED["rules"] | {"games": 2}}}))[0] == 201
    assert (await curl("PUT", "/rolls/0"))[1]["code"] == "out_of_turn"
    async with (
        fairdice.enter(site.url, site.ticket("race", "ada")) as ada,
        fairdice.enter(site.url, site.ticket("race", "bo")) as bo,
    ):
        ada_games, bo_games, made = ada.games(), bo.games(), {}
        for game in 1, 2:
            await anext(ada_games), await anext(bo_games)
            assert (await curl("PUT", "/rolls/1"))[0] == 409
            for index, kind in enumerate(("opening", "turn")):
                _, roll = made[game, index] = await curl("PUT", f"/rolls/{index}", {"kind": kind})
                for seat in ada, bo:
                    assert list((await seat.expect(index, kind)).dice) == roll["dice"]
            assert await curl("PUT", "/rolls/0") == made[game, 0]
            assert (await curl("PUT", "/rolls/0", {"kind": "turn"}))[0] == 409
            assert (await curl("GET", "/record"))[1]["code"] == "table_open"
            for _ in range(2):
                status, summary = await curl("POST", "/stop", {"game": game})
                assert (status, len(summary["games"])) == (200, 2)
        assert [(result.verdict, result.rolls) for result in (await ada.result(), await bo.result())] == [
            (Verdict.VERIFIED, 4)
        ] * 2
    assert (summary["state"], summary["reason"], summary["charged"]) == ("closed", "stopped", None)
    assert await curl("PUT", "/rolls/1", {"game": 1}) == made[1, 1]
    assert (await curl("PUT", "/rolls/2"))[1]["code"] == "table_closed"
    assert (await curl("GET", "/record"))[1]["events"] == (await ada.result()).record.events


async def test_every_refusal_is_a_problem_document(house, site):
    await site.open("t", "ab")
    table, late = "/api/tables/new", (datetime.now(UTC) + timedelta(days=40)).isoformat()
    cases = [
        (("GET", "/api/results", None, ""), 401, "ticket_required"),
        (("GET", "/api/results", None, "Basic abc"), 401, "ticket_required"),
        (("GET", "/api/results", None, "Bearer a.b.c"), 401, "bad_ticket"),
        (("GET", "/api/results", None, f"Bearer {ticket(role='site', key=b'x' * 32)}"), 401, "bad_ticket"),
        (("GET", "/api/results", None, f"Bearer {ticket(role='site', exp=int(time.time()) - 99)}"), 401, "bad_ticket"),
        (("GET", "/api/tables/t", None, f"Bearer {site.ticket('t', 'a')}"), 403, "not_allowed"),
        (("POST", "/api/tables/t/end", None, f"Bearer {site.ticket('t', role='host')}"), 403, "not_allowed"),
        (("GET", "/api/tables/none"), 404, "unknown_table"),
        (("PUT", table, {"players": ["a", uuid_of(ISSUER, "a")]}), 400, "malformed"),
        (("GET", "/api"), 404, "malformed"),
        (("GET", "/api/nothing"), 404, "malformed"),
        (("DELETE", table), 405, "malformed"),
        (("PUT", "/api/tables/t/rolls/0"), 409, "not_allowed"),
        (("PUT", table, b" " * 70_000), 413, "too_large"),
    ]
    for body in (
        *(None, b"{", b"\xff", b"[" * 60_000, b'{"players": ["a", "\\ud800"]}', {"players": ["a"]}),
        *({"players": [1, "1"]}, PAIR | {"webhook": "x"}, PAIR | {"names": ["a"]}, PAIR | {"names": ["a\n", "b"]}),
        *(PAIR | {"settings": {"scheme": "x"}}, PAIR | {"startBy": late}, PAIR | {"startBy": late[:19]}),
        *(PAIR | {"startBy": when} for when in ("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00")),
    ):
        cases.append((("PUT", table, body), 400, "malformed"))
    for query in "limit=0", "limit=1001", "limit=x", "after=t1_", f"after=r{'9' * 30}", "players=a":
        cases.append((("GET", f"/api/results?{query}"), 400, "malformed"))
    for path in "%ff", "x" * 201, "t/rolls/-1", "t/rolls/x", f"t/rolls/{2**64}":
        cases.append((("PUT", f"/api/tables/{path}", PAIR if "/" not in path else None), 400, "malformed"))
    for (method, path, *more), status, code in cases:
        body, authorization = [*more, None, None][:2]
        answer = await site.http(method, path, body, authorization=authorization)
        assert (answer.status, answer.json["status"], answer.json["code"]) == (status, status, code), (path, answer)
        assert answer.headers["Content-Type"] == "application/problem+json"
        assert ("WWW-Authenticate" in answer.headers) == (status == 401)
    assert len(house.server.rooms.live) == 1
    house.config["limits"] = Limits(request_rate=1)
    await house.restart()
    answers = [await site.http("GET", "/api/results") for _ in range(11)]
    assert (answers[-1].status, answers[-1].json["code"]) == (429, "rate_limited")


async def test_a_site_sees_only_its_own_tables(site):
    other, table, players = BackEnd(site.url, "another"), str(uuid.uuid4()), [str(uuid.uuid4()) for _ in range(2)]
    await site.open(table, players, settings=HOSTED)
    for _ in ("open", "closed"):
        for method, path in ("GET", ""), ("POST", "/end"), ("POST", "/stop"), ("PUT", "/rolls/0"), ("GET", "/record"):
            assert (await other.http(method, f"/api/tables/{table}{path}")).status == 404
        assert (await other.http("PUT", f"/api/tables/{table}", {"players": players})).status == 404
        for wanted in {}, {"player": players[0]}:
            assert (await other.tables(**wanted)).tables == (await other.results(**wanted)).results == []
        for claims in {}, {"players": players, "settings": HOSTED}:
            with pytest.raises(Refused, match="other settings"):
                await fairdice.enter(site.url, other.ticket(table, players[0], **claims)).__aenter__()
        assert (await get(f"{site.url}/records/{table}", {"Authorization": f"Bearer {other.ticket(table)}"}))[0] == 403
        await site.end(table)


async def test_a_ticket_without_players_opens_nothing_and_seats_only_its_player(site):
    await site.open("t", "ab")
    for enter, text, cause in (
        (fairdice.enter, site.ticket("none", "a"), "has not opened"),
        (fairdice.enter, site.ticket("t", "eve"), "not one of"),
        (fairdice.host, site.ticket("t", role="host"), "no host"),
    ):
        with pytest.raises(Refused, match=cause):
            await enter(site.url, text).__aenter__()
    for _ in range(2):  # A later ticket finds the device's witness.
        async with fairdice.enter(site.url, site.ticket("t", "b")) as seat:
            assert seat.number == 1
    async with fairdice.enter(site.url, site.ticket("by ticket", "a", players=["a", "b"])):
        assert [one.table for one in (await site.tables()).tables] == ["t", "by ticket"]


async def test_the_openapi_document_describes_the_replies(site):
    document = (await site.http("GET", "/api/openapi.json", authorization="")).json
    await site.open("closed", "ab")
    await site.end("closed")
    for method, path, real, body in (
        ("put", "/api/tables/{table}", "/api/tables/t", PAIR),
        ("get", "/api/tables", "/api/tables", None),
        ("get", "/api/results", "/api/results", None),
        ("get", "/api/tables/{table}/record", "/api/tables/closed/record", None),
        ("post", "/api/tables/{table}/stop", "/api/tables/t/stop", None),
    ):
        answer, responses = await site.http(method.upper(), real, body), document["paths"][path][method]["responses"]
        content = responses.get(str(answer.status), responses["default"])["content"][answer.headers["Content-Type"]]
        validator = jsonschema.Draft202012Validator(content["schema"] | {"components": document["components"]})
        assert validator.is_valid(answer.json) and not validator.is_valid({})


async def test_a_checked_result_takes_nothing_on_trust(house, site):
    await site.open("t", "ab")
    async with fairdice.enter(site.url, site.ticket("t", "a")) as seat:
        await seat.leave()
    record, key = (await site.record("t")).to_json(), house.server.house_key
    assert check_result(record, ISSUER, "t", "ab", house_key=key, settings={}).winner == "b"
    with pytest.raises(UntrustedHouse):
        check_result(record, ISSUER, "t", "ab", house_key="0" * 64)
    for table, players, settings in ("u", "ab", None), ("t", "ba", None), ("t", "ab", HOSTED):
        with pytest.raises(ValueError, match="other"):
            check_result(record, ISSUER, table, players, house_key=key, settings=settings)
