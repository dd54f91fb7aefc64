// A game in progress, with real cards or against agents.

import { drawHint, drawReasons, marksOf, refine } from "./advice.js";
import { ask } from "./api.js";
import { alone, announce, button, classes, el, header, show } from "./dom.js";
import { drawKeys } from "./keys.js";
import { drawScorecard, recordButton } from "./scorecard.js";
import { keepGame, loadGame, whenChangedElsewhere } from "./storage.js";
import { drawStrategy } from "./strategy.js";
import { drawTable } from "./table.js";

const AGENT_PAUSE_MS = 650; // time to see each turn
const LATEST_LINES = 3;
const NEXT_STOPS = [".advised:enabled", ".primary", ".large button", ".key:enabled"];

export async function openGame(id, leaving) {
  await new GamePage(loadGame(id), leaving).load();
  whenChangedElsewhere(id, () => location.reload(), leaving);
}

class GamePage {
  #game;
  #leaving;
  #screen;
  #trouble = null;
  #moment = new AbortController(); // ends with the next tap, and with it all that was waiting on this screen

  constructor(game, leaving) {
    this.#game = game;
    this.#leaving = leaving;
    leaving.addEventListener("abort", () => this.#moment.abort());
  }

  async load(step = null, hint = Boolean(this.#game?.followed)) {
    const screen = await ask("game", { game: this.#game, step, hint }, this.#leaving);
    if (step) keepGame(screen.game, about(screen));
    const before = this.#screen?.table;
    this.#game = screen.game;
    this.#screen = screen;
    this.#trouble = null;
    this.#moment.abort();
    this.#moment = new AbortController();
    this.#draw(before);
    announce(screen.story.at(-1), screen.offer.prompt, screen.hint?.headline);
    this.#goOn(this.#moment.signal);
  }

  #goOn(signal) {
    const screen = this.#screen;
    if (screen.awaits_agent) setTimeout(() => signal.aborted || this.#send("go on"), AGENT_PAUSE_MS);
    if (!screen.hint) return;
    refine(screen.hint, { game: this.#game }, signal, (hint) => {
      screen.hint = hint;
      this.#draw();
      announce(hint.headline, hint.knock, hint.gap, hint.chance);
    });
  }

  #send(step, hint) {
    const complain = (error) => {
      this.#trouble = { message: error.message, retry: () => this.#send(step, hint) };
      if (!this.#leaving.aborted) this.#draw();
    };
    alone(() => this.load(step, hint).catch(complain));
  }

  #taps(steps) {
    const possible = Object.entries(steps).filter(([, step]) => step);
    return Object.fromEntries(possible.map(([name, step]) => [name, () => this.#send(step)]));
  }

  #draw(before) {
    const { table, offer, hint, totals, scores, hole_is_over: isOver, can_undo: canUndo } = this.#screen;
    const look = {
      before,
      seat: offer.seat,
      asked: offer.asked,
      taps: this.#taps(offer.spots),
      marks: marksOf(hint),
      scores: isOver ? scores.at(-1).map(String) : scores.length > 0 && totals.map((total) => `total ${total}`),
    };
    const undo = button("Undo", () => this.#send("undo"), { class: "button quiet", "aria-keyshortcuts": "u", disabled: !canUndo });
    const room = el("div", { class: "room" }, drawTable(table, look), this.#drawPanel(), this.#drawLedger());
    show([header(this.#screen.hole, this.#screen.title, undo), room], NEXT_STOPS);
  }

  #drawPanel() {
    const { table, offer, hint, story, hole_is_over: isOver } = this.#screen;
    const trouble = this.#trouble;
    const latest = el("div", { class: "latest" }, story.slice(-LATEST_LINES).map((line) => el("p", {}, line)));
    const knock = offer.knocker && button(`${offer.knocker} knocked?`, () => this.#send("knock"), { "data-step": "knock" });
    const ways = Object.entries(offer.ways).map(([deed, tap]) => el("li", {}, el("strong", {}, deed), " ", tap));
    return el(
      "section",
      { class: classes({ panel: true, playing: !isOver, followed: this.#game.followed }), "aria-label": "Your next step" },
      trouble && el("p", { class: "trouble", role: "alert" }, trouble.message, " ", button("Try again", trouble.retry)),
      !hint && !isOver && latest,
      drawHint(hint),
      el("div", { class: "step" }, el("p", { class: "prompt" }, offer.prompt), knock),
      ways.length > 0 && el("ul", { class: "ways" }, ways),
      el("div", { class: "buttons" }, this.#drawButtons()),
      isOver && [drawScorecard(this.#screen), latest],
      Object.keys(offer.keys).length > 0 && drawKeys(table.ranks, this.#taps(offer.keys), offer.why_not),
    );
  }

  #drawButtons() {
    const screen = this.#screen;
    const moves = Object.entries(screen.offer.buttons).map(([label, step]) => {
      const advised = screen.hint?.moves[0] === step;
      const kind = classes({ button: true, advised, primary: step === "next hole" });
      return button(label, () => this.#send(step), { class: kind, "data-step": step });
    });
    const review = `#review/${this.#game.id}/${screen.scores.length}`;
    return [
      moves,
      screen.awaits_me && !screen.hint && button("Hint", () => this.#send(null, true)),
      screen.game_is_over && el("a", { class: "button primary", href: "#" }, "New game"),
      screen.hole_is_over && el("a", { class: "button", href: review }, "Review this hole"),
    ];
  }

  #drawLedger() {
    const { story, scores, rules, hint, card } = this.#screen;
    const fold = (id, title, ...content) => el("details", { id }, el("summary", {}, title), content);
    const reviews = scores.map((_, hole) =>
      el("a", { class: "button", href: `#review/${this.#game.id}/${hole + 1}` }, `Review hole ${hole + 1}`),
    );
    const links = el("div", { class: "buttons" }, reviews, recordButton(this.#game));
    return el(
      "section",
      { class: "ledger" },
      drawReasons(hint),
      scores.length > 0 && fold("scores", "Scores and reviews", drawScorecard(this.#screen), links),
      story.length > 0 && fold("story", "This hole so far", el("ol", {}, story.map((line) => el("li", {}, line)))),
      drawStrategy(card),
      fold("rules", "The rules", rules.map((paragraph) => el("p", {}, paragraph))),
    );
  }
}

function about({ game, title, hole, scores, game_is_over: isOver }) {
  const label = `${title} ${game.followed ? "with" : "against"} ${game.opponents.join(", ")}`;
  return { label, progress: isOver ? "Finished" : hole, holes: scores.length };
}
