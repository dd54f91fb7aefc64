// Setting the table: the rules and the players, which are remembered.

import { ask } from "./api.js";
import { button, el, header, labelled, replace, select, show } from "./dom.js";
import { drawHouseRules } from "./house-rules.js";
import { emptyPosition, linkTo } from "./link.js";
import { keepGame, keepSetup, loadSetup } from "./storage.js";
import { drawStrategy } from "./strategy.js";

const PURPOSES = {
  follow: { title: "Follow a real game", start: "Start following" },
  play: { title: "Play against agents", start: "Deal" },
  position: { title: "Set up a position", start: "Lay out the cards" },
};
const SOLVED_FIRST = " These rules are solved before their first hint, which can take a minute or two.";
const PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

export async function openSetup(purpose, leaving) {
  const page = new SetupPage(Object.hasOwn(PURPOSES, purpose) ? purpose : "follow", await ask("options", null, leaving));
  page.draw();
}

class SetupPage {
  #purpose;
  #options;
  #setup = loadSetup();
  #strongest = "expert";
  #checking = Promise.resolve();
  #house = el("div", { class: "fields" });
  #seats = el("div", { class: "fields" });
  #others = el("div", { class: "fields" });
  #about = el("div");
  #card = el("div");
  #title = el("p", { class: "aside" });
  #trouble = el("p", { class: "trouble", role: "alert" });

  constructor(purpose, options) {
    this.#purpose = purpose;
    this.#options = options;
    if (!this.#preset) Object.assign(this.#setup, { preset: options.presets[0].name, settings: [] });
    if (!options.players.includes(this.#setup.players)) this.#setup.players = options.players[0];
  }

  get #preset() {
    return this.#options.presets.find(({ name }) => name === this.#setup.preset);
  }

  get #opponents() {
    const { players, seat, names, agents } = this.#setup;
    const named = (_, index) =>
      this.#purpose === "play" ? agents[index] || this.#strongest : names[index] || `Player ${index + (index < seat ? 1 : 2)}`;
    return Array.from({ length: players - 1 }, named);
  }

  draw() {
    const { presets, players } = this.#options;
    const { title, start } = PURPOSES[this.#purpose];
    const choosePreset = (preset) => this.#changeRules({ preset, settings: [] });
    const choosePlayers = (count) => {
      this.#change({ players: count, seat: Math.min(this.#setup.seat, count - 1) });
      this.#drawSeats();
    };
    const reset = button("Back to the preset", () => this.#changeRules({ settings: [] }));
    const sheet = el(
      "div",
      { class: "sheet fields" },
      labelled("Game", select(presets.map(({ name }) => [name, name]), this.#setup.preset, choosePreset)),
      this.#title,
      el("details", {}, el("summary", {}, "House rules"), this.#house, reset),
      el("details", {}, el("summary", {}, "Read the rules"), this.#about),
      this.#card,
      labelled("Players", select(players.map((count) => [count, count]), this.#setup.players, choosePlayers)),
      this.#seats,
      el("div", { class: "footer" }, this.#trouble, button(start, () => this.#start(), { class: "button primary" })),
    );
    show([header(title, "This is remembered for next time"), sheet]);
    this.#changeRules({});
    this.#drawSeats();
  }

  #changeRules(fields) {
    this.#change(fields);
    replace(this.#house, drawHouseRules(this.#preset.fields, this.#setup.settings, (settings) => this.#change({ settings })));
  }

  #change(fields) {
    keepSetup(Object.assign(this.#setup, fields));
    this.#checking = this.#checking.then(() => this.#check());
  }

  async #check() {
    const { preset, settings, players } = this.#setup;
    try {
      const { title, paragraphs, strongest, card } = await ask("rules", { preset, settings, players });
      const summary = title === preset ? this.#preset.summary : `You are playing ${title}.`;
      replace(this.#title, summary, strongest === "optimal" && SOLVED_FIRST);
      replace(this.#about, paragraphs.map((paragraph) => el("p", {}, paragraph)));
      replace(this.#card, drawStrategy(card));
      replace(this.#trouble);
      if (strongest === this.#strongest) return;
      this.#strongest = strongest;
      if (this.#purpose === "play") this.#drawOthers();
    } catch (error) {
      replace(this.#trouble, error.message);
    }
  }

  #drawSeats() {
    if (this.#purpose === "position") return;
    const places = PLACES.slice(0, this.#setup.players).map((place, seat) => [seat, `I play ${place}`]);
    const chooseSeat = (seat) => {
      this.#change({ seat });
      this.#drawOthers();
    };
    replace(
      this.#seats,
      labelled("Your place", select(places, this.#setup.seat, chooseSeat)),
      el("p", { class: "aside" }, "The others, in the order that they play, from the first:"),
      this.#others,
    );
    this.#drawOthers();
  }

  #drawOthers() {
    const field = (name, index) => labelled(`Opponent ${index + 1}`, this.#drawOpponent(name, index));
    replace(this.#others, this.#opponents.map(field));
  }

  #drawOpponent(name, index) {
    const remember = (list, value) => {
      this.#setup[list][index] = value;
      keepSetup(this.#setup);
    };
    if (this.#purpose === "play") {
      const agents = this.#options.agents.map((agent) => [agent, agent]);
      return select(agents, name, (agent) => remember("agents", agent));
    }
    const attributes = { value: this.#setup.names[index], placeholder: name, maxlength: this.#options.longest_name };
    return el("input", { ...attributes, oninput: (event) => remember("names", event.target.value.trim()) });
  }

  async #start() {
    await this.#checking;
    const { preset, settings, players, seat } = this.#setup;
    try {
      if (this.#purpose === "position") {
        await ask("rules", { preset, settings, players });
        location.hash = linkTo(emptyPosition(this.#setup));
        return;
      }
      const followed = this.#purpose === "follow";
      const game = await ask("start", { preset, settings, seat, followed, opponents: this.#opponents });
      keepGame(game, { label: preset, progress: "Not begun", holes: 0 });
      location.hash = `#game/${game.id}`;
    } catch (error) {
      replace(this.#trouble, error.message);
    }
  }
}
