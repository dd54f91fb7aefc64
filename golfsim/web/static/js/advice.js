// A hint: its marks on the cards, its words, and the search that refines it.

import { ask } from "./api.js";
import { el } from "./dom.js";

const PAUSE_MS = 250; // someone who taps straight on needs no search

export function marksOf(hint) {
  const words = ["★ Best", "★ Then"];
  return Object.fromEntries((hint?.spots ?? []).map((spot, order) => [spot, { kind: "advised", words: words[order] }]).reverse());
}

export function drawHint(hint) {
  if (!hint) return null;
  const footing = hint.chance ? hint.method : `${hint.method} ${hint.failure ?? "Thinking further…"}`;
  return el(
    "div",
    { class: "hint" },
    el("p", { class: "headline" }, "★ ", hint.headline, hint.knock && ` ${hint.knock}`),
    el("p", { class: "figures" }, hint.gap, " ", hint.chance && el("span", { class: "chance" }, hint.chance)),
    hint.plan.map((sentence) => el("p", { class: "aside" }, sentence)),
    el("p", { class: hint.chance || hint.failure ? "aside method" : "aside method thinking" }, footing),
  );
}

/** Calls `draw` with a better hint, unless `signal` is aborted first. */
export function refine(hint, query, signal, draw) {
  setTimeout(async () => {
    if (signal.aborted) return;
    const better = await ask("advice", query, signal).catch((error) => ({ ...hint, failure: error.message }));
    if (!signal.aborted) draw(better);
  }, PAUSE_MS);
}
