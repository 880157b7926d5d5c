import gzip
import json
import re
import urllib.request

from playwright.async_api import expect

from fairdice_protocol.dice import sealed
from fairdice_protocol.dice.seal import uuid_bytes
from fairdice_web.site import STATIC, pages
from tests.support.browsing import assert_accessible, download
from tests.support.needs import ROOT

VECTORS = ROOT / "vectors"
PLAIN = json.loads((VECTORS / "sealed/plain.json").read_text())
SET_SEAL = """(seal) => {
    const field = document.querySelector("[type=text]");
    field.value = seal;
    field.dispatchEvent(new Event("input"));
}"""
WATCH_PROGRESS = """window.shown = new Set();
    (function draw() { shown.add(document.querySelector("progress")?.value); requestAnimationFrame(draw) })()"""


async def test_every_vector_gets_its_verdict_in_the_open_page_with_the_server_stopped(device, served):
    page = await device(f"{served.url}/verify")
    served.kill()
    for case in json.loads((VECTORS / "index.json").read_text()):
        if "houseKey" not in case:
            await page.evaluate(
                SET_SEAL,
                case.get("expectedCommitment", ""),
            )
            await page.locator("input[type=file]").set_input_files(VECTORS / case["file"])
            result = await page.wait_for_selector("[data-verdict]")
            expected = {"verdict": "verified"} if case.get("needsRules") else case
            assert await result.get_attribute("data-verdict") == expected["verdict"], case
            text = await result.inner_text()
            assert expected.get("errorCode", "Every roll checked") in text and "undefined" not in text, case


async def test_the_saved_page_checks_pasted_and_dropped_files_by_itself(device, served, tmp_path):
    saved = await download(await device(f"{served.url}/verify"), "Save this page", tmp_path)
    served.kill()
    page = await device(saved.as_uri())
    await page.locator("textarea").fill(json.dumps(PLAIN))
    await expect(page.locator("[data-verdict=verified] .rolls li")).to_have_count(6)
    await assert_accessible(page)
    await page.locator("[type=text]").fill("5J8Z-XF1R")
    await expect(page.locator("[data-verdict=unreadable]")).to_contain_text("short seal code")
    await page.locator("[type=text]").fill("")
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.json"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    await page.evaluate(drop, (VECTORS / "blind/die-changed.json").read_text())
    await expect(page.locator("[data-verdict=invalid] .failed")).to_contain_text("Each roll recomputes")
    await page.get_by_role("button", name="TR").click()
    await expect(page.locator("[data-verdict=invalid]")).to_contain_text("3 numaralı atış")
    await assert_accessible(page)


async def test_a_hundred_thousand_rolls_show_progress_while_the_page_keeps_drawing(device, served, tmp_path):
    roller = sealed.roller(uuid_bytes(PLAIN["gameId"]), *map(bytes.fromhex, [PLAIN["seed"], *PLAIN["contributions"]]))
    rolls = [{"index": n, "dice": roller.roll(n), "kind": "turn"} for n in range(100_000)]
    (tmp_path / "long.json").write_text(json.dumps(PLAIN | {"rolls": rolls}))
    page = await device(f"{served.url}/verify")
    await page.evaluate(WATCH_PROGRESS)
    await page.locator("input[type=file]").set_input_files(tmp_path / "long.json")
    await expect(page.locator("[data-verdict=verified]")).to_contain_text("100,000 rolls", timeout=120_000)
    assert await page.evaluate("shown.size") > 5


def test_pages_are_small_and_under_a_strict_policy(served):
    assert sum(len(gzip.compress(body)) for path, (_, body) in pages().items() if path != "/verify") < 150_000
    for path in ("/", "/scene", "/verify", "/fair"):
        with urllib.request.urlopen(
            urllib.request.Request(served.url + path, headers={"Accept-Encoding": "gzip"})
        ) as reply:
            policy = reply.headers["Content-Security-Policy"]
            assert gzip.decompress(reply.read()).startswith(b"<!doctype html>")
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy


def test_both_languages_have_every_string_that_the_pages_ask_for():
    english, turkish = (
        {
            key: text
            for path in STATIC.glob(f"strings/*{code}.json")
            for key, text in json.loads(path.read_text()).items()
        }
        for code in ("en", "tr")
    )
    assert {key: set(re.findall(r"{\w+}", text)) for key, text in english.items()} == {
        key: set(re.findall(r"{\w+}", text)) for key, text in turkish.items()
    }
    asked = {key for path in STATIC.rglob("*.js") for key in re.findall(r'say\("(\w+)"', path.read_text())}
    assert len(asked) > 50 and asked <= english.keys()
