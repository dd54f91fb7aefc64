// What this browser remembers: its games, and the last table that was set.

import { Refusal } from "./api.js";

const GAME = "golfsim.game.";
const SETUP = "golfsim.setup";
const FORMAT = 1;

function read(key) {
  try {
    const stored = JSON.parse(localStorage.getItem(key));
    return stored?.format === FORMAT ? stored : null;
  } catch {
    return null;
  }
}

function write(key, fields) {
  try {
    localStorage.setItem(key, JSON.stringify({ ...fields, format: FORMAT }));
  } catch {
    throw new Error("This browser has no room to keep the game. Delete an old one from the first screen.");
  }
}

export function loadGame(id) {
  if (localStorage.getItem(GAME + id) === null) throw new Refusal("This browser has no such game.");
  const stored = read(GAME + id);
  if (!stored) throw new Refusal("This saved game cannot be opened. It is damaged, or from a newer golfsim.");
  return stored.game;
}

/** `about` is for the list of games: a `label`, its `progress` in words, and how many `holes` are finished. */
export function keepGame(game, about) {
  write(GAME + game.id, { game, ...about, time: Date.now() });
}

export function forgetGame(id) {
  localStorage.removeItem(GAME + id);
}

/** The latest first. */
export function savedGames() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(GAME));
  const games = keys.map((key) => ({ label: "A damaged game", time: 0, ...read(key), id: key.slice(GAME.length) }));
  return games.sort((one, other) => other.time - one.time);
}

/** By another tab. One that is out of sight hears of it when it is next seen. */
export function whenChangedElsewhere(id, listener, signal) {
  const hear = ({ key }) => {
    if (key !== GAME + id) return;
    if (document.hidden) document.addEventListener("visibilitychange", listener, { once: true, signal });
    else listener();
  };
  addEventListener("storage", hear, { signal });
}

export function loadSetup() {
  const fresh = { preset: "six-card", settings: [], players: 2, seat: 0, names: [], agents: [] };
  const stored = read(SETUP) ?? {};
  const isSound = (key) => stored[key]?.constructor === fresh[key].constructor;
  return Object.fromEntries(Object.keys(fresh).map((key) => [key, isSound(key) ? stored[key] : fresh[key]]));
}

export function keepSetup(setup) {
  write(SETUP, setup);
}
