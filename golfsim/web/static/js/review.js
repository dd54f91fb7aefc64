// A finished hole: each decision with its loss, and the better move on the cards.

import { ask } from "./api.js";
import { announce, button, el, header, show } from "./dom.js";
import { recordButton } from "./scorecard.js";
import { drawTable } from "./table.js";

const LONGEST_MS = 120_000; // a long hole has many decisions to judge

export async function openReview(path, leaving) {
  const [id, number] = path.split("/").map(encodeURIComponent);
  const hole = Number(number);
  const review = await ask(`games/${id}/holes/${hole}/review`, null, leaving, { longest: LONGEST_MS });
  const losses = review.decisions.map((decision) => decision.loss);
  draw({ ...review, id, hole }, losses.indexOf(Math.max(...losses)));
}

function draw(review, chosen) {
  const { id, hole, decisions } = review;
  const decision = decisions[chosen];
  const step = (label, index) => button(label, () => draw(review, index), { disabled: !decisions[index] });
  const link = (label, to) => el("a", { class: "button", href: `#review/${id}/${to}` }, label);
  const panel = el(
    "section",
    { class: "panel", "aria-label": "The decision" },
    decision && drawVerdict(decision),
    el("div", { class: "buttons" }, step("Earlier", chosen - 1), step("Later", chosen + 1)),
  );
  const ledger = el(
    "section",
    { class: "ledger", "aria-label": "Every decision" },
    el("p", { class: "prompt" }, review.summary),
    el("ol", { class: "decisions" }, decisions.map((_, index) => drawRow(review, index, chosen))),
    el("p", { class: "aside" }, review.method),
    el(
      "div",
      { class: "buttons" },
      review.played_out.filter((other) => other !== hole).map((other) => link(`Hole ${other}`, other)),
      recordButton(id),
    ),
  );
  const back = el("a", { class: "button quiet", href: `#game/${id}` }, "Back to the game");
  const table = decision && drawTable(decision.table, { seat: 0, marks: marksOf(decision) });
  const view = decision && el("div", { class: "view short" }, table, panel);
  show([header("Review", `Hole ${hole}`, back), el("div", { class: "room" }, view, ledger)]);
  announce(panel.firstChild.textContent);
}

function marksOf(decision) {
  const marks = { [decision.played_spot]: { kind: "played", words: "Played" } };
  if (decision.better) marks[decision.better_spot] = { kind: "advised", words: "★ Better" };
  return marks;
}

function drawVerdict({ turn, played, better, loss_figure: loss, loss_unit: unit }) {
  const headline = better ? `★ Better: ${better}.` : "✓ No move was clearly better.";
  const cost = better ? `, which lost ${loss} ${unit}` : "";
  return el(
    "div",
    { class: "hint verdict" },
    el("p", { class: "headline" }, headline),
    el("p", {}, `${turn ? `On your turn ${turn}` : "In the opening"} you chose to ${played}${cost}.`),
  );
}

function drawRow(review, index, chosen) {
  const { turn, played, better, loss_figure: loss } = review.decisions[index];
  const attributes = { type: "button", "aria-current": index === chosen && "true", "data-focus": `decision ${index}` };
  const choose = () => {
    draw(review, index);
    scrollTo(0, 0);
  };
  const row = el(
    "button",
    { ...attributes, class: better && "mistake", onclick: choose },
    el("span", { class: "aside" }, turn ? `Turn ${turn}` : "Opening"),
    el("span", {}, played),
    el("span", { class: "loss" }, better ? "✗ " : "✓ ", loss),
  );
  return el("li", {}, row);
}
