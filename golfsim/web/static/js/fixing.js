// Putting a followed game right: a card that was entered, a hole's scores, or who starts.

import { ask } from "./api.js";
import { complainInDialog, openDialog } from "./dialog.js";
import { button, el, labelled, select } from "./dom.js";
import { spoken } from "./faces.js";
import { drawKeys } from "./keys.js";

/** The dialogs for one screen of a game. `send` takes a route of the game, a body, and words for when it is done. */
export class Fixing {
  #id;
  #screen;
  #send;

  constructor(id, screen, send) {
    this.#id = id;
    this.#screen = screen;
    this.#send = send;
  }

  card({ step, rank, where }) {
    const mend = (right) => this.#send("mend", { step, rank: right }, `Put right: ${spoken(right)}, not ${spoken(rank)} (${where}).`);
    openDialog("Which card was it?", el("p", {}, `You entered ${spoken(rank)} for ${where}.`), drawKeys(this.#screen.table.ranks, mend));
  }

  cardAt(spot) {
    this.card(this.#screen.entries.find(({ step }) => step === this.#screen.entry_at[spot]));
  }

  /** For a rank that is struck out. */
  fellows(rank) {
    const fellows = this.#screen.entries.filter((entry) => entry.rank === rank);
    const words = el("p", {}, "These were entered in this hole. If one was a slip, tap it to put it right.");
    openDialog(`No ${spoken(rank)} can be left`, words, this.#list(fellows));
  }

  async everyCard(hole = this.#screen.hole_number) {
    const holes = Array.from({ length: this.#screen.hole_number }, (_, index) => [index + 1, index + 1]);
    const list = el("div");
    openDialog("Which card is wrong?", labelled("Hole", select(holes, hole, (other) => this.everyCard(other))), list);
    try {
      const entries = await ask(`games/${this.#id}/holes/${hole}/cards`);
      list.append(entries.length ? this.#list(entries.toReversed()) : el("p", {}, "No card was entered in this hole."));
    } catch (error) {
      complainInDialog(error.message);
    }
  }

  #list(entries) {
    const row = (entry) =>
      el("button", { type: "button", "data-entry": entry.step, onclick: () => this.card(entry) }, el("strong", {}, spoken(entry.rank)), entry.where);
    return el("div", { class: "rows entries" }, entries.map(row));
  }

  scores(hole) {
    const { table, scores } = this.#screen;
    // A phone's number pad has no minus sign, so each score has a button for one.
    const inputs = table.seats.map((_, seat) => el("input", { inputmode: "numeric", autocomplete: "off", value: scores[hole - 1]?.[seat] }));
    const turnSign = (input) => {
      input.value = input.value.startsWith("-") ? input.value.slice(1) : `-${input.value}`;
      input.focus();
    };
    const row = ({ name }, seat) =>
      el("div", { class: "score-row" }, labelled(name, inputs[seat]), button("±", () => turnSign(inputs[seat]), { "aria-label": `Plus or minus, for ${name}` }));
    const onsubmit = (event) => {
      event.preventDefault();
      const texts = inputs.map((input) => input.value.replace(/\s/g, "").replace("−", "-"));
      const wrong = texts.findIndex((text) => !/^[+-]?\d{1,3}$/.test(text));
      if (wrong >= 0) return complainInDialog(`Give a score for ${table.seats[wrong].name}: a whole number, up to 999.`);
      this.#send("scores", { hole, strokes: texts.map(Number) }, `The scores of hole ${hole} are kept.`);
    };
    const keep = el("button", { class: "button primary" }, "Keep these scores");
    openDialog(`Scores of hole ${hole}`, el("form", { class: "fields", onsubmit }, table.seats.map(row), keep));
  }

  starter() {
    const choices = this.#screen.offer.starters.map(([name, step]) => button(name, () => this.#send("tap", { step })));
    openDialog("Who starts this hole?", el("div", { class: "buttons" }, choices));
  }
}
