"""Dice in words on the scene page, at a phone's size."""

from playwright.async_api import expect

from tests.support.browsing import assert_accessible
from tests.web.scenes import found, roll, stage  # noqa: F401


async def test_dice_are_understood_questioned_and_shown(stage, device):  # noqa: F811
    master, _ = await found(device, stage.url)
    form = master.locator("[data-form=throw]")
    await roll(master, "throw", "2d2o")
    await expect(form.locator("mark")).to_have_text("o")
    await form.locator("[data-suggestion='2d20']").click()
    await expect(form.locator("[data-understood='2d20']")).to_be_visible()
    for key in ("clear", "d20", "plus", "advantage", "plus"):
        await form.locator(f"[data-key={key}]").click()
    await expect(form.locator("[data-understood='2d20kh1+2']")).to_be_visible()
    await roll(master, "throw", "4d6 drop lowest strength")
    await expect(master.locator("[data-roll=open]")).to_contain_text("4d6dl1 strength")
    await expect(master.locator("[data-roll=open] [data-marks=dropped]")).to_have_count(1)
    await assert_accessible(master)
    await roll(master, "hide", "d20 with advantage butler")
    await expect(master.locator("[data-roll=seen] [data-marks=dropped]")).to_have_count(1)
    await expect(form.locator("[data-recent]")).to_have_text(["4d6 drop lowest strength"])
    await master.click("[data-tab=checks]")
    await expect(master.get_by_text("shows the face that the roll’s seed gives")).to_be_attached()
