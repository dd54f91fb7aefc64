// Setting the table: the rules and the players. The server keeps each change as it is made.

import { ask } from "./api.js";
import { button, el, header, labelled, replace, select, show } from "./dom.js";
import { drawHouseRules } from "./house-rules.js";
import { emptyPosition, linkTo } from "./link.js";

const PURPOSES = {
  follow: { title: "Follow a real game", start: "Start following" },
  play: { title: "Play against agents", start: "Deal" },
  position: { title: "Set up a position", start: "Lay out the cards" },
};
const SOLVED_FIRST = "These rules are solved before their first hint, which can take a minute or two.";
const PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

export async function openSetup(purpose, leaving) {
  new SetupPage(Object.hasOwn(PURPOSES, purpose) ? purpose : "follow", leaving).draw(await ask("setup", {}, leaving));
}

class SetupPage {
  #purpose;
  #leaving;
  #form;
  #names; // as typed here, which may be ahead of the server
  #changing = Promise.resolve();
  #trouble = el("p", { class: "trouble", role: "alert" });

  constructor(purpose, leaving) {
    this.#purpose = purpose;
    this.#leaving = leaving;
  }

  draw(form) {
    if (this.#leaving.aborted) return;
    this.#form = form;
    this.#names ??= form.names;
    const { title, start } = PURPOSES[this.#purpose];
    const choice = (label, name, choices) =>
      labelled(label, select(choices, form[name], (value) => this.#change({ [name]: value }), { "data-focus": name }));
    const places = PLACES.slice(0, form.players).map((place, seat) => [seat, `I play ${place}`]);
    const seats = this.#purpose !== "position" && [
      choice("Your place", "seat", places),
      el("p", { class: "aside" }, "The others, in the order that they play, from the first:"),
      this.#opponents.map((_, index) => labelled(`Opponent ${index + 1}`, this.#drawOpponent(index))),
    ];
    const sheet = el(
      "div",
      { class: "sheet fields" },
      choice("Game", "game", form.games),
      form.is_solved_first && el("p", { class: "aside" }, SOLVED_FIRST),
      el("div", {}, drawHouseRules(form, (change) => this.#change(change), (next) => this.draw(next))),
      choice("Players", "players", form.sizes.map((count) => [count, count])),
      seats,
      el("div", { class: "footer" }, this.#trouble, el("p", { class: "aside" }, `${new Map(form.games).get(form.game)}, for ${form.players} players`), button(start, (event) => this.#start(event.target), { class: "button primary" })),
    );
    replace(this.#trouble, form.problem);
    show([header(title, "This is remembered for next time"), sheet]);
  }

  /** In the order that they were made, and each to the game that this tab shows. */
  #change(change) {
    this.#changing = this.#changing.then(async () => {
      const { game, players, seat } = this.#form;
      try {
        this.draw(await ask("setup", { game, players, seat, ...change }, null, { outlivesPage: true }));
      } catch (error) {
        this.draw(this.#form);
        replace(this.#trouble, error.message);
      }
    });
  }

  get #opponents() {
    const { players, seat, agents } = this.#form;
    const named = (_, index) =>
      this.#purpose === "play" ? (agents[index] ?? "") : this.#names[index]?.trim() || `Player ${index + (index < seat ? 1 : 2)}`;
    return Array.from({ length: players - 1 }, named);
  }

  #drawOpponent(index) {
    const form = this.#form;
    const changed = (list, value) => Array.from({ length: Math.max(list.length, index + 1) }, (_, at) => (at === index ? value : (list[at] ?? "")));
    const focus = { "data-focus": `opponent ${index}` };
    if (this.#purpose === "play") {
      return select(form.opponents, this.#opponents[index], (agent) => this.#change({ agents: changed(this.#form.agents, agent) }), focus);
    }
    // A name that is not kept now is still used for this game, so a failure needs no word.
    const oninput = (event) => {
      this.#names = changed(this.#names, event.target.value);
      this.#changing = this.#changing.then(() => ask("setup", { names: this.#names }, null, { outlivesPage: true }).catch(() => {}));
    };
    return el("input", { ...focus, value: this.#names[index], placeholder: this.#opponents[index], maxlength: form.longest_name, oninput });
  }

  async #start(tapped) {
    tapped.disabled = true;
    await this.#changing;
    const { choice, players, seat, problem, unchanged, kept_as: keptAs } = this.#form;
    try {
      if (problem) throw new Error(problem);
      if (this.#purpose === "position") {
        location.hash = linkTo(emptyPosition({ ...choice, players }));
        return;
      }
      const name = keptAs && String(choice.settings) === String(unchanged) ? keptAs : "";
      const game = { ...choice, seat, followed: this.#purpose === "follow", opponents: this.#opponents, rules_name: name };
      location.hash = `#game/${(await ask("games", game, this.#leaving)).id}`;
    } catch (error) {
      tapped.disabled = false;
      replace(this.#trouble, error.message);
    }
  }
}
