"""How quickly a turn answers: two pages in headless Chromium play each other over a link that delays everything."""

import shutil
import statistics
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from .server import house
from .slow_link import ROUND_TRIP, slow_link

TURNS = 20
VERY_SLOW = 1.0  # A round trip so long, in seconds, that the wait is little else.

# Times are Date.now(), which both pages share.
_STOPWATCH = """
window.measured = {taps: [], confirmed: 0, ready: 0};
let sent = 0;
const {send} = WebSocket.prototype;
WebSocket.prototype.send = function (text) { sent += !text.includes('"ping"'); send.call(this, text); };
let board;
const places = () => [...board.querySelectorAll(".checker")].map((one) => one.style.transform).sort().join();
addEventListener("pointerup", (event) => {
    const [{timeStamp}, [target]] = [event, event.composedPath()];
    if (target.matches("[data-action=confirm]")) measured.confirmed = Date.now();
    if (!target.matches(".spot.target")) return;
    const [before, sentBefore] = [places(), sent];
    requestAnimationFrame(() => {
        measured.taps.push([performance.now() - timeStamp, places() !== before, sent - sentBefore]);
    });
}, true);
let wasReady = false;
const observer = new MutationObserver(() => {
    const isReady = Boolean(board.querySelector("[data-action=undo]"));
    if (isReady && !wasReady) requestAnimationFrame(() => (measured.ready = Date.now()));
    wasReady = isReady;
});
addEventListener("fairdice-change", ({target}) => {
    if (board !== target.shadowRoot) observer.observe((board = target.shadowRoot), {childList: true, subtree: true});
});
"""


class Tap(NamedTuple):
    ms: float  # Until the next frame.
    moved: bool  # By that frame.
    messages: int


def sit_down(browser: Browser, url: str, scheme: str) -> list[Page]:
    """One game of backgammon, so nobody has a cube decision. Reduced motion leaves the animation out."""
    contexts = [browser.new_context(reduced_motion="reduce", viewport={"width": 390, "height": 844}) for _ in range(2)]
    for context in contexts:
        context.add_init_script(_STOPWATCH)
    host, guest = (context.new_page() for context in contexts)
    host.goto(url)
    host.check("[name=opponent][value=friend]")
    host.select_option("[name=game]", "backgammon")
    host.select_option("[name=length]", "1")
    host.check(f"[name=scheme][value={scheme}]")
    host.click("form .primary")
    guest.goto(host.input_value(".copy input"))
    guest.click("[data-action=join]")
    return [host, guest]


def on_turn(pages: list[Page]) -> Page:
    for _ in range(300):
        pages[0].wait_for_timeout(100)
        for page in pages:
            if page.locator(".spot.source").count():
                return page
    raise TimeoutError("neither page has a checker to move")


def play(browser: Browser, url: str, scheme: str, turns: int) -> tuple[float, list[Tap]]:
    """The median milliseconds from Confirm to the frame that shows the opponent their turn, and each tap."""
    pages, waits = sit_down(browser, url, scheme), []
    mover = on_turn(pages)
    for _ in range(turns):
        while mover.locator(".spot.source").count():
            mover.locator(".spot.source").last.click()
            mover.locator(".spot.target").first.click()
        mover.click("[data-action=confirm]")
        mover.wait_for_timeout(500)  # Looking at the pages meanwhile would slow them.
        previous, mover = mover, on_turn(pages)
        if mover is not previous:  # Otherwise the opponent could not move.
            waits.append(mover.evaluate("measured.ready") - previous.evaluate("measured.confirmed"))
    taps = [Tap(*tap) for page in pages for tap in page.evaluate("measured.taps")]
    for page in pages:
        page.context.close()
    return statistics.median(waits), taps


def main() -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        print("not measured: chromium is not on PATH")
        return
    link_ms, taps = ROUND_TRIP * 1000, []
    with (
        house() as (url, _),
        slow_link(url) as distant,
        slow_link(url, VERY_SLOW) as very_distant,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        for scheme in ("sealed", "blind"):
            ms, more_taps = play(browser, distant, scheme, TURNS)
            taps += more_taps
            round_trips = play(browser, very_distant, scheme, 3)[0] / (VERY_SLOW * 1000)
            print(
                f"{scheme} dice, Confirm until the opponent has the play and their dice: "
                f"{ms:.0f} ms at {link_ms:.0f} ms, and {round_trips:.2f} round trips at {VERY_SLOW:.0f} s"
            )
    print(
        f"a tap at {link_ms:.0f} ms: the checker had moved by the next frame in {sum(tap.moved for tap in taps)} of "
        f"{len(taps)}, after a median of {statistics.median(tap.ms for tap in taps):.0f} ms, "
        f"with {sum(tap.messages for tap in taps)} messages sent"
    )


if __name__ == "__main__":
    main()
