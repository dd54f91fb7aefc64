// Release 0.3.0 kept games and house rules in the browser. Each is handed to the server, and only then forgotten here.

import { ask, Refusal } from "./api.js";

const GAME = "golfsim.game.";
const SETUP = "golfsim.setup";
const RULES_NAME = "Earlier house rules";

function keysHere() {
  try {
    return Object.keys(localStorage);
  } catch {
    return []; // a browser may be set to refuse storage
  }
}

/** The keys of the games that are left, as they are damaged or were dealt by another computer. */
export function strandedGames() {
  return keysHere().filter((key) => key.startsWith(GAME));
}

export async function handOver(signal) {
  for (const key of keysHere().filter((each) => each === SETUP || each.startsWith(GAME))) {
    try {
      const stored = JSON.parse(localStorage.getItem(key)) ?? {};
      await (key === SETUP ? handOverSetup(stored, signal) : ask("games/import", { game: stored.game ?? null, time: stored.time / 1000 || 0 }, signal));
      localStorage.removeItem(key);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
    }
  }
}

async function handOverSetup({ preset, settings = [], players, seat, names = [], agents = [] }, signal) {
  const [people, programs] = [names, agents].map((list) => Array.from(list, (name) => name ?? ""));
  await ask("setup", { game: preset, players, seat, names: people, agents: programs }, signal);
  if (!settings.length) return;
  await ask("rules/keep", { name: RULES_NAME, preset, settings }, signal).catch(() => ask("setup", { settings }, signal));
}
