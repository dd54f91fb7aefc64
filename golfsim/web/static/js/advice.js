// A hint: its marks on the cards, its words, and the search that refines it.

import { ask } from "./api.js";
import { el } from "./dom.js";

const PAUSE_MS = 250; // someone who taps straight on needs no search

export function marksOf(hint) {
  const [first, then] = hint?.spots ?? [];
  const mark = (spot, words) => spot && { [spot]: { kind: "advised", words } };
  return { ...mark(then, "★ Then"), ...mark(first, "★ Best") };
}

/** It has the same lines before the search as after, so that little moves under a finger. */
export function drawHint(hint) {
  if (!hint) return null;
  const outlook = hint.chance
    ? el("p", { class: "chance" }, hint.chance)
    : el("p", { class: hint.failure ? "aside" : "thinking" }, hint.failure ?? "Thinking further…");
  const headline = el("p", { class: "headline" }, "★ ", hint.headline, " ", hint.knock && el("span", {}, hint.knock));
  return el("div", { class: "hint" }, headline, el("p", {}, hint.gap), outlook);
}

export function drawReasons(hint) {
  if (!hint) return null;
  return el("div", { class: "reasons" }, hint.plan.map((plan) => el("p", {}, plan)), el("p", { class: "aside" }, hint.method));
}

/** Calls `draw` with a better hint, unless `signal` is aborted first. */
export function refine(hint, query, signal, draw) {
  setTimeout(async () => {
    if (signal.aborted) return;
    const better = await ask("advice", query, signal).catch((error) => ({ ...hint, failure: error.message }));
    if (!signal.aborted) draw(better);
  }, PAUSE_MS);
}
