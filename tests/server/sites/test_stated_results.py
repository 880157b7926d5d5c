import asyncio
import json

import pytest

import fairdice_client as fairdice
from fairdice_client import Refused, Verdict
from tests.support.network import SECRET, Embedded, eventually, get
from tests.support.sites import HOSTED, ISSUER, WEBHOOK_SECRET, BackEnd, Receiver


@pytest.fixture
async def back_end(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET) as house:
        yield house.url, BackEnd(house.url, ISSUER)


async def test_a_host_rolls_any_dice_and_states_the_result_over_http(back_end):
    url, site = back_end
    await site.open("war", ["ada", 7], settings={"rules": HOSTED["rules"] | {"dice": "3d6+1d20", "results": True}})
    async with fairdice.enter(url, site.ticket("war", "ada")) as ada, fairdice.enter(url, site.ticket("war", 7)):
        await anext(ada.games())
        roll = await site.roll("war", 0, sides="1d20")
        assert (roll.sides, roll.dice) == ((20,), (await ada.expect(0, sides=[20])).dice)
        assert await site.roll("war", 0) == roll and (await site.roll("war", 1)).sides == (6, 6, 6, 20)
        for code, call in [
            ("stale", lambda: site.roll("war", 0, sides="1d6")),
            ("not_allowed", lambda: site.roll("war", 2, sides="2d20")),
            ("malformed", lambda: site.state_result("war", "cy")),
        ]:
            with pytest.raises(Refused) as refused:
                await call()
            assert refused.value.code == code
        summary = await site.state_result("war", 7, (3, 9))
        assert summary == await site.state_result("war", 7, (3, 9), game=1) == (await site.results()).results[0]
        with pytest.raises(Refused, match="closed"):
            await site.state_result("war", "ada", (3, 9))
    result = await site.result("war")
    assert (summary.reason, summary.winner, summary.score) == ("stated", "7", (3, 9))
    assert (result.reason, result.winner, result.score, result.verdict) == ("stated", "7", (3, 9), Verdict.VERIFIED)


async def test_a_dispute_is_reported_with_both_statements(back_end):
    url, site = back_end
    await site.open("pig", ["ada", "bo"], settings={"rules": {"referee": "dice", "results": True}})
    async with (
        fairdice.enter(url, site.ticket("pig", "ada")) as ada,
        fairdice.enter(url, site.ticket("pig", "bo")) as bo,
    ):
        await asyncio.gather(ada.state_result(0, (2, 1)), bo.state_result(1, (1, 2)))
    (summary,) = (await site.results()).results
    assert (summary.reason, summary.winner, summary.score) == ("disputed", None, (0, 0))
    said = [(one.by, one.winner, one.score) for one in summary.games[0].statements]
    assert said == [("ada", "ada", (2, 1)), ("bo", "bo", (1, 2))]


async def test_no_reply_holds_a_private_face_before_the_reveal(back_end):
    url, site = back_end
    await site.open("bluff", ["ada", "bo"], settings={"rules": {"referee": "dice", "dice": "9d256", "private": True}})
    async with fairdice.enter(url, site.ticket("bluff", "ada")) as ada, fairdice.enter(url, site.ticket("bluff", "bo")):
        faces = json.dumps((await ada.roll(private=True)).dice, separators=(",", ":")).encode()
        headers = {"Authorization": f"Bearer {site.site.token()}"}
        paths = "tables", "results", "tables/bluff", "tables/bluff/record"
        replies = [await get(f"{url}/api/{path}", headers) for path in paths]
        assert [reply[0] for reply in replies] == [200, 200, 200, 409] and not any(faces in one[1] for one in replies)
        with pytest.raises(Refused, match="host"):
            await site.roll("bluff", 0)
        await site.end("bluff")
        assert faces in (await get(f"{url}/proofs/{ada.game.id}.proof.json"))[1]


async def test_a_webhook_reports_a_stated_result_and_holds_no_private_face(tmp_path):
    rules = {"referee": "dice", "dice": "9d256", "private": True, "results": True}
    with Receiver() as receiver:
        config = {"ticket_secret": SECRET, "webhook": receiver.url, "webhook_secret": WEBHOOK_SECRET}
        async with Embedded(tmp_path / "house", **config) as house:
            site = BackEnd(house.url)
            await site.open("golf", ["ada", "bo"], settings={"rules": rules})
            async with (
                fairdice.enter(house.url, site.ticket("golf", "ada")) as ada,
                fairdice.enter(house.url, site.ticket("golf", "bo")) as bo,
            ):
                faces = json.dumps((await ada.roll(private=True)).dice, separators=(",", ":")).encode()
                await asyncio.gather(ada.state_result(1, (9, -3)), bo.state_result(1, (9, -3)))
            await eventually(lambda: receiver.of_type("table.closed"))
    (closed,) = receiver.of_type("table.closed")
    assert (closed["reason"], closed["winner"], closed["score"]) == ("stated", "bo", [9, -3])
    assert closed["games"][0]["statements"] == [{"by": by, "winner": "bo", "score": [9, -3]} for by in ("bo", "ada")]
    assert not receiver.forged and not any(faces in body for _, _, body in receiver.tries)
