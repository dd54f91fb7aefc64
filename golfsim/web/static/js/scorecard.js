// The finished holes: their scores, and their record.

import { request } from "./api.js";
import { button, el } from "./dom.js";

export function drawScorecard({ table, scores, totals }) {
  const heading = (words, scope) => el("th", { scope }, words);
  const row = ({ name }, seat) =>
    el(
      "tr",
      {},
      heading(name, "row"),
      scores.map((strokes) => el("td", {}, strokes[seat])),
      el("td", {}, totals[seat]),
    );
  const top = el("tr", {}, ["Hole", ...scores.map((_, hole) => hole + 1), "Total"].map((words) => heading(words, "col")));
  return el("div", { class: "scorecard" }, el("table", {}, el("thead", {}, top), el("tbody", {}, table.seats.map(row))));
}

export function recordButton(game) {
  return button("Download the record", async ({ target }) => {
    try {
      const href = URL.createObjectURL(await (await request("record", { game })).blob());
      el("a", { href, download: `golf-${game.id}.jsonl` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      target.after(el("p", { class: "trouble", role: "alert" }, error.message));
    }
  });
}
