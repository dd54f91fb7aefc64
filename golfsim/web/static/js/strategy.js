// The strategy card, which the server draws from the same numbers that the agent `basic` plays.

import { request } from "./api.js";
import { el, replace } from "./dom.js";

const fetched = new Map(); // by address, so that a tap does not make an open card blink

/** A fold that fetches the card when it is opened, or nothing if these rules have none. */
export function drawStrategy(address) {
  if (!address) return null;
  const place = el("div", {}, fetched.get(address));
  const load = async ({ target }) => {
    if (!target.open || fetched.has(address)) return;
    try {
      const page = new DOMParser().parseFromString(await (await request(address)).text(), "text/html");
      fetched.set(address, page.querySelector(".strategy"));
      replace(place, fetched.get(address));
    } catch (error) {
      replace(place, el("p", { class: "trouble", role: "alert" }, error.message));
    }
  };
  const print = el("a", { class: "button", href: `api/${address}`, target: "_blank" }, "Open it to print");
  return el("details", { id: "strategy", ontoggle: load }, el("summary", {}, "Strategy card"), place, el("p", { class: "buttons" }, print));
}
