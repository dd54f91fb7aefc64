// The strategy card, which the server draws from the same numbers that the agent `basic` plays, or makes on request.

import { ask, request } from "./api.js";
import { button, el, fold, replace } from "./dom.js";

const PROGRESS_EVERY_MS = 1000;
const places = new Map(); // by address, so that a tap neither makes an open card blink nor loses its progress

/** A fold that fetches the card when it is opened. `table` has a preset, its settings and the number of players. */
export function drawStrategy(table) {
  const query = new URLSearchParams([["preset", table.preset], ["players", table.players], ...table.settings.map((each) => ["settings", each])]);
  const address = `card?${query}`;
  if (!places.has(address)) places.set(address, el("div"));
  const place = places.get(address);
  const strategy = fold("strategy", "Strategy card", place);
  strategy.addEventListener("toggle", () => strategy.open && !place.querySelector(".strategy") && update(place, table, address, "state"));
  return strategy;
}

async function update(place, table, address, route) {
  const again = (next) => () => update(place, table, address, next);
  clearTimeout(place.timer);
  try {
    const { is_ready: isReady, done, failed } = await ask(`card/${route}`, table, null, { isQuiet: true });
    if (isReady) return replace(place, await drawCard(address));
    if (done === null) {
      const words = failed ? "The card could not be made." : "No card has been made for these house rules yet. It takes a few minutes, and you can play meanwhile.";
      return replace(place, el("p", {}, words), el("p", { class: "buttons" }, button("Make the card", again("make"), { class: "button primary" })));
    }
    replace(place, el("label", { class: "fields" }, `Making the card: ${Math.floor(100 * done)}%`, el("progress", { value: done })));
    if (place.isConnected) place.timer = setTimeout(again("state"), PROGRESS_EVERY_MS);
  } catch (error) {
    replace(place, el("p", { class: "trouble", role: "alert" }, error.message, " ", button("Try again", again(route), { class: "button small" })));
  }
}

async function drawCard(address) {
  const page = new DOMParser().parseFromString(await request(address), "text/html");
  const print = el("a", { class: "button", href: `api/${address}`, target: "_blank" }, "Open it to print");
  return [page.querySelector(".strategy"), el("p", { class: "buttons" }, print)];
}
