// Naming a card, by a tap or from the keyboard.

import { classes, el } from "./dom.js";
import { spoken } from "./faces.js";

/** A key for each rank, which calls `name`. One of the ranks that are `struck` out calls `explain`, if that is given. */
export function drawKeys(ranks, name, struck = [], explain = null) {
  // One keystroke cannot tell a 1 from a 10, so a pack that has both gets no shortcuts.
  const hasShortcuts = new Set(ranks.map((rank) => rank[0])).size === ranks.length;
  const keys = ranks.map((rank) => {
    const isStruck = struck.includes(rank);
    const tap = isStruck ? explain : name;
    const attributes = {
      type: "button",
      class: classes({ key: true, struck: isStruck, worded: spoken(rank) !== rank }),
      "data-rank": rank,
      "data-focus": `key ${rank}`,
      "aria-keyshortcuts": hasShortcuts && rank[0],
      "aria-label": isStruck && `${spoken(rank)}: none is left`,
    };
    return el("button", { ...attributes, ...(tap ? { onclick: () => tap(rank) } : { disabled: true }) }, spoken(rank));
  });
  const pad = el("div", { class: "keys", role: "group", "aria-label": "Cards" }, keys);
  pad.style.setProperty("--keys", Math.ceil(ranks.length / 2));
  return pad;
}

/** Presses the button that has this key as its shortcut. A rank comes before Undo, which is higher up the page. */
export function pressShortcut(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const within = document.querySelector("dialog[open]") ?? document;
  [...within.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`)].at(-1)?.click();
}
