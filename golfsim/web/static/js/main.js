// Opens the screen that the address names.

import { Refusal } from "./api.js";
import { handOver } from "./browser-storage.js";
import { closeDialog } from "./dialog.js";
import { button, el, header, show } from "./dom.js";
import { openGame } from "./game.js";
import { openHome } from "./home.js";
import { pressShortcut } from "./keys.js";
import { openPosition } from "./position.js";
import { openReview } from "./review.js";
import { openSetup } from "./setup.js";
import { dropBounce } from "./taps.js";

const SCREENS = new Map([
  ["", openHome],
  ["new", openSetup],
  ["game", openGame],
  ["review", openReview],
  ["position", openPosition],
]);

let visit = new AbortController();
let isHandedOver = false;

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [name, rest = ""] = location.hash.slice(1).split(/\/(.*)/);
  closeDialog();
  try {
    if (!isHandedOver) await handOver(signal);
    isHandedOver = true;
    if (!SCREENS.has(name)) throw new Refusal("This link cannot be opened. It leads to nothing on this page.");
    await SCREENS.get(name)(rest, signal);
    scrollTo(0, 0);
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

function showFailure(error) {
  const ways = [
    !(error instanceof Refusal) && button("Try again", route, { class: "button primary" }),
    el("a", { class: "button", href: "#" }, "Back to the first screen"),
  ];
  const message = el("p", { class: "trouble", role: "alert" }, error.message);
  show([header("Golf", "That did not open"), el("div", { class: "sheet fields" }, message, el("div", { class: "buttons" }, ways))]);
}

addEventListener("hashchange", route);
addEventListener("click", dropBounce, { capture: true });
addEventListener("keydown", pressShortcut);
route();
