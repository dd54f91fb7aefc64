// A hint: its marks on the cards, its words, and the search that refines it.

import { Outdated } from "./api.js";
import { announce, button, el, replace } from "./dom.js";
import { markCard } from "./table.js";

const PAUSE_MS = 250; // someone who taps straight on needs no search

/** Shows a hint at a glance, and then the one that `search` gives, unless `signal` is aborted first. */
export function advise(hint, search, signal) {
  const advice = { hint, failure: null, draw: () => drawAdvice(advice, refine) };
  const refine = async () => {
    advice.failure = null;
    advice.draw();
    try {
      advice.hint = await search();
      announce(advice.hint.headline, advice.hint.knock, advice.hint.gap, advice.hint.chance);
    } catch (error) {
      advice.failure = error instanceof Outdated ? null : error.message;
    }
    if (!signal.aborted) advice.draw();
  };
  setTimeout(() => signal.aborted || refine(), PAUSE_MS);
  return advice;
}

/** It changes only words and marks, in a box of fixed size. So a card or a button that is being pressed stays put. */
function drawAdvice({ hint, failure }, retry) {
  const box = document.querySelector(".hint");
  if (!box) return;
  const headline = el("p", { class: "headline" }, "★ ", hint.headline, " ", hint.knock && el("span", {}, hint.knock));
  const outlook = hint.chance ? el("p", { class: "chance" }, hint.chance) : el("p", { class: "thinking" }, "Thinking further…");
  const trouble = el("p", {}, "That is at a glance, as the search failed. ", button("Try again", retry, { class: "button small", title: failure }));
  replace(box, headline, failure ? trouble : [el("p", {}, hint.gap), outlook]);
  replace(document.querySelector(".reasons"), hint.plan.map((plan) => el("p", {}, plan)), el("p", { class: "aside" }, hint.method));

  const words = { [hint.spots[1]]: "★ Then", [hint.spots[0]]: "★ Best" };
  for (const card of document.querySelectorAll(".felt .card")) {
    markCard(card, words[card.dataset.spot] && { kind: "advised", words: words[card.dataset.spot] });
  }
  for (const move of document.querySelectorAll("[data-step]")) move.classList.toggle("advised", move.dataset.step === hint.moves[0]);
}

/** Where `advise` puts its words. A long hint scrolls within it. */
export function hintBox() {
  return el("div", { class: "hint", role: "group", "aria-label": "Advice", tabindex: 0 });
}
