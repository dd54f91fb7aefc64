// Naming a card, by a tap or from the keyboard.

import { el } from "./dom.js";

/** A key for each rank. `taps` has nothing for an impossible one, and `whyNot` says why. */
export function drawKeys(ranks, taps, whyNot) {
  // One keystroke cannot tell a 1 from a 10, so a pack that has both gets no shortcuts.
  const hasShortcuts = new Set(ranks.map((rank) => rank[0])).size === ranks.length;
  const keys = ranks.map((rank) => {
    const attributes = {
      type: "button",
      class: "key",
      "data-rank": rank,
      "data-focus": `key ${rank}`,
      "aria-keyshortcuts": hasShortcuts && rank[0],
    };
    return el("button", { ...attributes, ...(taps[rank] ? { onclick: taps[rank] } : { disabled: true }) }, rank);
  });
  const pad = el("div", { class: "keys", role: "group", "aria-label": "Cards" }, keys);
  pad.style.setProperty("--keys", Math.ceil(ranks.length / 2));
  return [whyNot && el("p", { class: "aside why-not" }, whyNot), pad];
}

/** Presses the button that has this key as its shortcut. A rank comes before Undo, which is higher up the page. */
export function pressShortcut(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  [...document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`)].at(-1)?.click();
}
