// Runs before a page's own script, and says so if that cannot be loaded or run. It must work in any browser, so it
// uses old syntax only. Its messages are in page.html.

(function () {
  var root = document.documentElement;
  var messages = /** @type {HTMLElement} */ (document.querySelector(".boot"));

  /** @param {string} state */
  function fail(state) {
    var main = document.querySelector("main");
    var hasDrawn = main && main !== messages && main.textContent;
    if (hasDrawn || root.getAttribute("data-boot") !== "loading") return;
    root.setAttribute("data-boot", state);
    if (main && main !== messages) document.body.replaceChild(messages, main);
  }

  /** @param {Event} event */
  function onError(event) {
    fail(event.target instanceof HTMLScriptElement ? "not-loaded" : "cannot-run");
  }

  root.setAttribute("data-boot", "loading");
  window.addEventListener("error", onError, true);
  window.addEventListener("unhandledrejection", onError);
  var isRecent =
    window.Promise &&
    "withResolvers" in Promise &&
    "isWellFormed" in String.prototype &&
    CSS.supports("color", "light-dark(red, red)");
  if (!isRecent) fail("cannot-run");
})();
