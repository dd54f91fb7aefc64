// The finished holes: their scores, and their record.

import { button, downloadButton, el } from "./dom.js";
import { request } from "./api.js";

const MOST_LEVEL_NAMES = 4; // more are set on their sides, so that every column fits a phone

/** A row for each hole. With `edit`, a hole's number is a button that calls it. */
export function drawScorecard({ table, scores, totals, game_is_over: isOver }, edit) {
  const names = table.seats.map(({ name }) => el("th", { scope: "col" }, el("span", {}, name)));
  const row = (heading, strokes) => el("tr", {}, el("th", { scope: "row" }, heading), strokes.map((score) => el("td", {}, score)));
  const number = (hole) => (edit ? button(`${hole} ✎`, () => edit(hole), { class: "button small", "aria-label": `Edit hole ${hole}` }) : hole);
  const next = scores.length + 1;
  return [
    el(
      "table",
      { class: names.length > MOST_LEVEL_NAMES ? "scorecard many" : "scorecard" },
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Hole"), names)),
      el("tbody", {}, scores.map((strokes, hole) => row(number(hole + 1), strokes))),
      el("tfoot", {}, row("Total", totals)),
    ),
    edit && !isOver && el("p", { class: "buttons" }, button(`Enter the scores of hole ${next}`, () => edit(next))),
  ];
}

/** The hole that has just ended: how each score is made up, and the totals. */
export function drawResult({ table, scores, totals, parts, offer }) {
  const hasMatches = !offer.to_check.length && parts?.some((part) => part.matched.length);
  const row = ({ name }, seat) =>
    el("tr", {}, el("th", { scope: "row" }, name), el("td", {}, parts?.[seat].sum ?? scores.at(-1)[seat]), el("td", {}, totals[seat]));
  const top = el("tr", {}, ["Player", "This hole", "Total"].map((words) => el("th", { scope: "col" }, words)));
  const result = el("table", { class: "scorecard" }, el("thead", {}, top), el("tbody", {}, table.seats.map(row)));
  return el("div", { class: "result", role: "group", "aria-label": "Scores", tabindex: 0 }, result, hasMatches && el("p", { class: "aside" }, "Cards with a ✓ make a match."));
}

export function recordButton(id) {
  return downloadButton("Download the record", `golf-${id}.jsonl`, () => request(`games/${id}/record`));
}
