"""The routes by which a page reads dice."""

import asyncio
import json
import logging
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.support.network import Embedded


async def post(house, what, body):
    def send():
        try:
            with urlopen(
                f"{house.url}/notation/{what}", body if isinstance(body, bytes) else json.dumps(body).encode()
            ) as r:
                assert r.headers["Cache-Control"] == "no-store"
                return json.load(r)
        except HTTPError as error:
            with error:
                return error.code

    return await asyncio.to_thread(send)


async def test_the_house_reads_dice_and_logs_none_of_it(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    async with Embedded(tmp_path / "house") as house:
        assert await post(house, "understand", {"text": "4d6 drop lowest butler"}) == {
            "expression": "4d6dl1",
            "label": "butler",
            "suggestion": None,
            "meanings": ["4d6: drop the lowest 1"],
            "notes": [],
        }
        assert await post(house, "understand", {"text": "🎲 butler 2d2o", "language": "tr"}) == {
            "error": {"code": "letter_for_digit", "message": "bu sıfır değil, O harfi", "span": [12, 13]},
            "suggestion": "🎲 butler 2d20",
        }
        for_sheet = await post(house, "understand", {"text": "4d6kh3", "sheet": True})
        assert for_sheet["error"]["code"] == "not_for_sheets"
        replay = await post(house, "replay", {"expression": "2d6dl1", "faces": [2, 5]})
        assert [die["kept"] for die in replay["result"][0]["detail"]["dice"]] == [False, True]
        assert (await post(house, "replay", {"expression": "d6", "faces": [7]}))["error"]["code"] == "other_faces"
        bad = b"butler", b'{"text":"\xff"}', b'{"text":"\\ud800"}', {"text": 1}, {"text": "d6", "language": "fr"}
        assert [await post(house, "understand", body) for body in bad] == [400] * len(bad)
        assert await post(house, "understand", {"text": "butler" * 2000}) == 413
    assert "butler" not in caplog.text
