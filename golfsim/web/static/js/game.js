// A game in progress, with real cards or against agents: keeping up with the server, which has it.

import { advise } from "./advice.js";
import { ask, Outdated, Refusal } from "./api.js";
import { closeDialog, complainInDialog } from "./dialog.js";
import { announce } from "./dom.js";
import { Fixing } from "./fixing.js";
import { drawGame } from "./game-view.js";
import { alone } from "./taps.js";

const AGENT_PAUSE_MS = 650; // time to see each turn
const CHECK_EVERY_MS = 2000; // for a change made in another tab, or on another device

export async function openGame(id, leaving) {
  await new GamePage(encodeURIComponent(id), leaving).open();
}

class GamePage {
  #route;
  #leaving;
  #moment = new AbortController(); // ends with the next screen, and with it all that was waiting on this one
  #isPaused = false;
  id;
  screen;
  fixing;
  advice = null;
  notice = null; // in place of the last move
  trouble = null; // a message, and perhaps a way to try again
  mode = null; // "fix" or "instead", each of which changes what a tap on a card does

  constructor(id, leaving) {
    this.id = id;
    this.#route = `games/${id}`;
    this.#leaving = leaving;
    leaving.addEventListener("abort", () => this.#moment.abort());
  }

  async open() {
    this.#show(await ask(this.#route, null, this.#leaving));
    const timer = setInterval(() => this.#keepUp(), CHECK_EVERY_MS);
    this.#leaving.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", () => this.#keepUp(), { signal: this.#leaving });
  }

  step(step) {
    this.send("tap", { step });
  }

  hint() {
    this.#load(`${this.#route}?hint=true`, null, null);
  }

  send(route, body, notice = null) {
    this.#load(`${this.#route}/${route}`, { ...body, revision: this.screen.revision }, notice);
  }

  toggle(mode) {
    this.mode = this.mode === mode ? null : mode;
    drawGame(this);
  }

  #load(route, body, notice) {
    alone(async (stop) => {
      try {
        const screen = await ask(route, body, stop);
        if (!this.#leaving.aborted) this.#show(screen, notice);
      } catch (error) {
        if (stop.aborted || this.#leaving.aborted) return;
        if (error instanceof Outdated) return this.#catchUp(body.step === "go on" ? null : error.message);
        if (complainInDialog(error.message)) return;
        const retry = error instanceof Refusal ? () => this.#catchUp() : () => this.#load(route, body, notice);
        this.trouble = { message: error.message, label: error instanceof Refusal ? "Carry on" : "Try again", retry };
        drawGame(this);
      }
    });
  }

  async #catchUp(notice = null) {
    try {
      this.#show(await ask(this.#route, null, this.#leaving), notice);
    } catch (error) {
      this.trouble = { message: error.message, label: "Try again", retry: () => this.#catchUp(notice) };
      if (!this.#leaving.aborted) drawGame(this);
    }
  }

  /** A failure here can wait until the person next taps. */
  async #keepUp() {
    if (document.hidden || document.body.ariaBusy) return;
    const { signal } = this.#moment;
    const latest = await ask(`${this.#route}/revision`, null, signal, { isQuiet: true }).catch(() => null);
    if (!latest || document.body.ariaBusy) return;
    if (latest.revision > this.screen.revision) await this.#catchUp();
    else if (this.screen.awaits_agent && this.#isPaused) this.#goOn();
  }

  /** The agents wait while the tab is out of sight. */
  #goOn() {
    this.#isPaused = document.hidden || Boolean(document.body.ariaBusy);
    if (!this.#isPaused) this.step("go on");
  }

  #show(screen, notice = null) {
    if (screen.revision < this.screen?.revision) return;
    const before = this.screen?.table;
    this.#moment.abort();
    this.#moment = new AbortController();
    const { signal } = this.#moment;
    const search = () => ask(`${this.#route}/advice`, { revision: screen.revision }, signal, { isQuiet: true });
    Object.assign(this, { screen, notice, trouble: null, mode: null, advice: screen.hint && advise(screen.hint, search, signal) });
    this.fixing = new Fixing(this.id, screen, (...change) => this.send(...change));
    this.#isPaused = false;
    closeDialog();
    drawGame(this, before);
    announce(notice ?? screen.last, screen.offer.prompt, screen.hint?.headline);
    if (screen.awaits_agent) setTimeout(() => signal.aborted || this.#goOn(), AGENT_PAUSE_MS);
  }
}
