"""What a person does on the pages."""

import json

from tests.support.needs import node_package

GRAVE = ("serious", "critical")
NEXT = ".spot.target, .controls .primary:enabled, .spot.source, .outcome [data-verdict], .narrow > [data-verdict]"
# A script's querySelector does not look inside the board's shadow root, as Playwright's locators do.
FIND = """((one) =>
    document.querySelector("fairdice-board")?.shadowRoot?.querySelector(one) ?? document.querySelector(one))"""
AUTOPLAY = """() => setInterval(() => {
    const pressable = [".spot.target", ".controls .primary:enabled", ".spot.source"];
    for (const {shadowRoot: board} of document.querySelectorAll("fairdice-board"))
        pressable.map((one) => board?.querySelector(one)).find(Boolean)?.dispatchEvent(new MouseEvent("click"));
}, 10)"""


async def start(page, opponent, *, name=None, game="hypergammon", length="1", scheme=None):
    await page.locator(f"[name=opponent][value={opponent}]").check()
    await page.locator("[name=game]").select_option(game)
    if game != "dice":
        await page.locator("[name=length]").select_option(length)
    if scheme:
        await page.locator(f"[name=scheme][value={scheme}]").check()
    if name:
        await page.locator("input[name=name]").fill(name)
    await page.locator("form .primary").click()
    return await page.locator(".copy input").input_value() if opponent == "friend" else None


async def play(page, turns=1000):
    """Plays with the mouse, until the table closes or that many plays have been confirmed."""
    for _ in range(3000):
        if not turns:
            return
        await page.wait_for_selector(NEXT)
        box, action = await page.evaluate(
            f"""(next) => {{
                const found = next.split(",").map({FIND}).find(Boolean);
                found?.scrollIntoView({{block: "nearest"}});
                const action = found?.dataset.verdict ? "end" : found?.dataset.action;
                return [found?.getBoundingClientRect().toJSON(), action];
            }}""",
            NEXT,
        )
        if action == "end":
            return
        if box:
            await page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            turns -= action in ("confirm", "play_forced")
    raise AssertionError("the page makes no progress")


async def download(page, label, folder):
    async with page.expect_download() as started:
        await page.get_by_text(label).last.click()
    file = await started.value
    await file.save_as(folder / file.suggested_filename)
    return folder / file.suggested_filename


async def assert_accessible(page, *, strict=False):
    """Axe finds nothing grave, or with `strict`, nothing at all."""
    await page.evaluate(node_package("axe-core/axe.min.js").read_text())
    violations = (await page.evaluate("axe.run({preload: false})"))["violations"]
    found = [(one["id"], one["nodes"][0]["html"]) for one in violations if strict or one["impact"] in GRAVE]
    assert found == [], json.dumps(found)
