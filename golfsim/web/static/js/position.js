// Any position, set up a card at a time. The address always links to it.

import { drawHint, drawReasons, marksOf, refine } from "./advice.js";
import { ask } from "./api.js";
import { alone, announce, button, el, header, labelled, select, show, tick } from "./dom.js";
import { drawKeys } from "./keys.js";
import { linkTo, readLink } from "./link.js";
import { cardAt, drawTable, rankAt } from "./table.js";

export async function openPosition(query, leaving) {
  await new PositionPage(leaving).load(readLink(query));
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
  #moment = new AbortController();

  constructor(leaving) {
    this.#leaving = leaving;
    leaving.addEventListener("abort", () => this.#moment.abort());
  }

  async load(position, earlier = []) {
    const screen = await ask("position", position, this.#leaving);
    this.#moment.abort();
    this.#moment = new AbortController();
    this.#earlier = earlier;
    this.#position = position;
    this.#screen = screen;
    this.#asked = screen.table.holding ? !position.held && "hand" : !position.top && "pile";
    this.#trouble = null;
    history.replaceState(null, "", linkTo(position));
    this.#draw();
    announce(screen.problem ?? screen.hint.headline);
    if (!screen.hint) return;
    refine(screen.hint, { position }, this.#moment.signal, (hint) => {
      screen.hint = hint;
      if (!document.activeElement.matches("input, select")) return this.#draw();
      // The form is left alone, as something may be half typed in it.
      document.querySelector(".felt").replaceWith(this.#drawFelt());
      document.querySelector(".hint")?.replaceWith(drawHint(hint));
      document.querySelector(".reasons").replaceWith(drawReasons(hint));
    });
  }

  #go(position, earlier) {
    const complain = (error) => {
      this.#trouble = error.message.replace("This link cannot be opened. ", "");
      if (!this.#leaving.aborted) this.#draw();
    };
    alone(() => this.load(position, earlier).catch(complain));
  }

  #change(fields) {
    this.#go({ ...this.#position, ...fields }, [...this.#earlier, this.#position]);
  }

  #choose(spot) {
    this.#asked = spot;
    this.#faceDown = cardAt(spot, this.#screen.table)?.lies === "peeked";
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
    const { table, hint } = this.#screen;
    const spots = [...table.seats.flatMap(({ cards }) => cards.map((card) => card.spot)), "pile"];
    if (table.holding) spots.push("hand");
    const look = {
      seat: cardAt(this.#asked, table) ? parseInt(this.#asked) : 0,
      asked: this.#asked,
      taps: Object.fromEntries(spots.map((spot) => [spot, () => this.#choose(spot)])),
      marks: this.#asked ? {} : marksOf(hint),
    };
    return drawTable(table, look);
  }

  #draw() {
    const back = () => this.#go(this.#earlier.at(-1), this.#earlier.slice(0, -1));
    const undo = button("Undo", back, { class: "button quiet", "aria-keyshortcuts": "u", disabled: !this.#earlier.length });
    const room = el("div", { class: "room" }, this.#drawFelt(), this.#drawPanel(), this.#drawDetails());
    show([header("A position", this.#screen.title, undo), room], [".large button"]);
  }

  #drawPanel() {
    const { hint, problem, notes } = this.#screen;
    const answer = [
      drawHint(hint),
      el("p", { class: "prompt" }, problem ?? "Tap any card to change it."),
      notes.map((note) => el("p", { class: "aside" }, note)),
    ];
    const trouble = this.#trouble && el("p", { class: "trouble", role: "alert" }, this.#trouble);
    return el("section", { class: "panel" }, trouble, this.#asked ? this.#drawChoices() : answer);
  }

  #drawChoices() {
    const { table, spent, why_not: whyNot, has_secrets: hasSecrets, removes } = this.#screen;
    const card = cardAt(this.#asked, table);
    const current = rankAt(this.#asked, table);
    const possible = table.ranks.filter((rank) => rank === current || !spent.includes(rank));
    const put = (rank) => () => this.#put({ rank, lies: this.#faceDown ? "peeked" : "up" });
    const what = card ? "this card" : { pile: "the top of the pile", hand: "the card in your hand" }[this.#asked];
    const others = [
      card && button("Unknown", () => this.#put({ lies: "down" })),
      card && hasSecrets && button("Only looked at", () => this.#put({ lies: "peeked" })),
      card && removes && button("Column removed", () => this.#put({ lies: "removed" })),
    ];
    const cancel = (card || current) && button("Cancel", () => this.#choose(null));
    return [
      el("div", { class: "step" }, el("p", { class: "prompt" }, `What is ${what}?`), cancel),
      card && hasSecrets && tick("It is face down, and I know it", this.#faceDown, () => (this.#faceDown = !this.#faceDown)),
      el("div", { class: "buttons" }, others),
      drawKeys(table.ranks, Object.fromEntries(possible.map((rank) => [rank, put(rank)])), whyNot),
    ];
  }

  #drawDetails() {
    const { table, questions, has_fees: hasFees } = this.#screen;
    const { ask: question = "draw", closer = null, turn, seen, stock, fees, peeked } = this.#position;
    const closers = table.seats.map(({ name }, seat) => (seat ? [seat, name] : [null, "As the cards show"]));
    const choice = (name, choices, chosen) =>
      select(choices, chosen, (value) => this.#change({ [name]: value }), { "data-focus": name });
    const input = (name, read, attributes) =>
      el("input", { "data-focus": name, onchange: (event) => this.#change({ [name]: read(event.target.value) }), ...attributes });
    const address = el("input", { readonly: true, value: location.href, onfocus: (event) => event.target.select() });
    return el(
      "section",
      { class: "ledger fields" },
      drawReasons(this.#screen.hint),
      labelled("The question", choice("ask", Object.entries(questions), question)),
      labelled("Who has closed", choice("closer", closers, closer)),
      labelled("Your turn number", input("turn", (text) => Number(text) || null, { type: "number", min: 1, value: turn })),
      labelled("Buried discards", input("seen", String, { value: seen, placeholder: "As in J 10 8" })),
      labelled("Stock, if reshuffled", input("stock", String, { value: stock, placeholder: "As in J 10 8" })),
      hasFees && [
        labelled("Fees, yours first", input("fees", (text) => text || null, { value: fees, placeholder: "As in 0 2" })),
        tick("I have peeked in this turn", peeked, () => this.#change({ peeked: !peeked })),
      ],
      labelled("Link to this position", address),
    );
  }
}
