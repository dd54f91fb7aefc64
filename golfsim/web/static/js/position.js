// Any position, set up a card at a time. The address always links to it.

import { advise, hintBox } from "./advice.js";
import { ask } from "./api.js";
import { announce, button, el, fold, header, labelled, redraw, replace, select, show, tick } from "./dom.js";
import { drawKeys } from "./keys.js";
import { linkTo, readLink } from "./link.js";
import { cardAt, drawTable, rankAt } from "./table.js";

const MOST_TURNS = 9999; // the server says what the limit is

export async function openPosition(query, leaving) {
  await new PositionPage(leaving).open(readLink(query));
}

function notation({ rank, lies }) {
  return { up: rank, down: "?", peeked: `(${rank ?? "?"})`, removed: "-" }[lies];
}

class PositionPage {
  #leaving;
  #position;
  #screen;
  #earlier; // the positions that Undo goes back through
  #asked = null; // the spot that the keys fill
  #faceDown = false; // whether the card that they name lies face down
  #trouble = null;
  #advice = null;
  #moment = new AbortController();
  // The form is drawn only when the page changes its values, so that nothing half typed is ever wiped.
  #bar = el("div", { class: "contents" });
  #view = el("div", { class: "view" });
  #notes = el("div", { class: "fields" });
  #form = el("div", { class: "fields" });
  #address = el("input", { readonly: true, onfocus: (event) => event.target.select() });

  constructor(leaving) {
    this.#leaving = leaving;
    leaving.addEventListener("abort", () => this.#moment.abort());
  }

  async open(position) {
    this.#position = position;
    this.#earlier = [];
    const screen = await ask("position", position, this.#leaving);
    const rules = fold("rules", "The rules", screen.rules.map((paragraph) => el("p", {}, paragraph)));
    const more = [this.#notes, this.#form, labelled("Link to this position", this.#address), el("div", { class: "reasons" }), rules];
    show([this.#bar, el("div", { class: "room" }, this.#view, el("section", { class: "ledger fields", "aria-label": "More" }, more))]);
    this.#take(screen);
    this.#drawForm();
  }

  /** The latest change always counts, and the answer to any before it is dropped. */
  async #load() {
    this.#moment.abort();
    this.#moment = new AbortController();
    const { signal } = this.#moment;
    document.body.ariaBusy = "true";
    try {
      this.#take(await ask("position", this.#position, signal));
    } catch (error) {
      if (signal.aborted) return;
      this.#trouble = error.message;
      this.#draw();
    } finally {
      if (signal === this.#moment.signal) document.body.ariaBusy = null;
    }
  }

  #take(screen) {
    const position = this.#position;
    const { signal } = this.#moment;
    this.#screen = screen;
    this.#asked = screen.table.holding ? !position.held && "hand" : !position.top && "pile";
    this.#trouble = null;
    this.#advice = screen.hint && advise(screen.hint, () => ask("position/advice", position, signal, { isQuiet: true }), signal);
    history.replaceState(null, "", linkTo(position));
    this.#address.value = location.href;
    replace(this.#notes, screen.notes.map((note) => el("p", { class: "aside" }, note)));
    this.#draw();
    announce(screen.problem ?? screen.hint.headline);
  }

  #change(fields) {
    this.#earlier.push(this.#position);
    this.#position = { ...this.#position, ...fields };
    this.#load();
  }

  #undo() {
    this.#position = this.#earlier.pop() ?? this.#position;
    this.#drawForm();
    this.#load();
  }

  #choose(spot) {
    this.#asked = spot;
    const lies = cardAt(spot, this.#screen.table)?.lies;
    this.#faceDown = lies === "peeked" || (lies === "down" && this.#screen.private.includes(spot));
    this.#draw();
  }

  /** Only whole columns are removed. */
  #put(card) {
    const spot = this.#asked;
    if (spot === "pile" || spot === "hand") return this.#change({ [spot === "pile" ? "top" : "held"]: card.rank });
    const { seats, columns } = this.#screen.table;
    const isChanged = (other) => (card.lies === "removed" ? other.spot.startsWith(spot.slice(0, -1)) : other.spot === spot);
    const word = (other, slot) => (slot && slot % columns === 0 ? "/ " : "") + notation(isChanged(other) ? card : other);
    this.#change({ grids: seats.map(({ cards }) => cards.map(word).join(" ")) });
  }

  #drawFelt() {
    const { table } = this.#screen;
    const spots = [...table.seats.flatMap(({ cards }) => cards.map((card) => card.spot)), "pile"];
    if (table.holding) spots.push("hand");
    return drawTable(table, {
      seat: cardAt(this.#asked, table) ? parseInt(this.#asked) : 0,
      asked: this.#asked,
      taps: Object.fromEntries(spots.map((spot) => [spot, () => this.#choose(spot)])),
    });
  }

  #draw() {
    const undo = button("Undo", () => this.#undo(), { class: "button quiet", "aria-keyshortcuts": "u", disabled: !this.#earlier.length });
    redraw(this.#bar, header("A position", this.#screen.title, undo));
    redraw(this.#view, [this.#drawFelt(), this.#drawPanel()], [".key:enabled", ".near .seat button"]);
    if (!this.#asked) this.#advice?.draw();
  }

  #drawPanel() {
    const { hint, problem } = this.#screen;
    const retry = button("Try again", () => this.#load(), { class: "button small" });
    const trouble = this.#trouble && el("p", { class: "trouble", role: "alert" }, this.#trouble, " ", retry);
    const questions = Object.entries(this.#screen.questions);
    const question = select(questions, this.#position.ask ?? "draw", (ask) => this.#change({ ask }), { "data-focus": "ask" });
    const answer = [labelled("Question", question), el("p", { class: "prompt" }, problem ?? "Tap any card to change it."), hint && hintBox()];
    const content = trouble || (this.#asked ? this.#drawChoices() : answer);
    return el("section", { class: "panel position", "aria-label": "The answer" }, content);
  }

  #drawChoices() {
    const { table, spent, why_not: whyNot, has_secrets: hasSecrets, removes } = this.#screen;
    const card = cardAt(this.#asked, table);
    const current = rankAt(this.#asked, table);
    const struck = spent.filter((rank) => rank !== current);
    const put = (rank) => this.#put({ rank, lies: this.#faceDown ? "peeked" : "up" });
    const what = card ? "this card" : { pile: "the top of the pile", hand: "the card in your hand" }[this.#asked];
    const others = [
      card && button("Nobody saw it", () => this.#put({ lies: "down" })),
      card && hasSecrets && button("Only its owner did", () => this.#put({ lies: "peeked" })),
      card && removes && button("Column removed", () => this.#put({ lies: "removed" })),
    ];
    const cancel = (card || current) && button("Cancel", () => this.#choose(null));
    return [
      el("div", { class: "step" }, el("p", { class: "prompt" }, `What is ${what}?`), cancel),
      card && hasSecrets && tick("It is face down, and I know it", this.#faceDown, () => (this.#faceDown = !this.#faceDown)),
      el("div", { class: "buttons" }, others),
      whyNot && el("p", { class: "aside why-not" }, whyNot),
      drawKeys(table.ranks, put, struck),
    ];
  }

  #drawForm() {
    const { table, has_fees: hasFees } = this.#screen;
    const { closer = null, turn, seen, stock, fees, peeked } = this.#position;
    const closers = table.seats.map(({ name }, seat) => (seat ? [seat, name] : [null, "Nobody has knocked"]));
    const choice = (name, choices, chosen) =>
      select(choices, chosen, (value) => this.#change({ [name]: value }), { "data-focus": name });
    const input = (name, read, attributes) =>
      el("input", { "data-focus": name, onchange: (event) => this.#change({ [name]: read(event.target.value) }), ...attributes });
    replace(
      this.#form,
      labelled("Who has knocked", choice("closer", closers, closer)),
      labelled("Your turn number", input("turn", (text) => Math.min(Math.trunc(Number(text)), MOST_TURNS) || null, { type: "number", min: 1, value: turn })),
      labelled("Buried discards", input("seen", String, { value: seen, placeholder: "As in J 10 8" })),
      labelled("Stock, if reshuffled", input("stock", String, { value: stock, placeholder: "As in J 10 8" })),
      hasFees && [
        labelled("Paid to peek, yours first", input("fees", (text) => text || null, { value: fees, placeholder: "As in 0 2" })),
        tick("I have peeked in this turn", peeked, (event) => this.#change({ peeked: event.target.checked })),
      ],
    );
  }
}
