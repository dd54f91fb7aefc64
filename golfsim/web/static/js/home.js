// The first screen: what to do, and the games that this browser has.

import { button, el, show } from "./dom.js";
import { face } from "./faces.js";
import { forgetGame, savedGames } from "./storage.js";

const FAN = ["A", "5", "K", "Q"];

export function openHome() {
  const door = (purpose, title, words) =>
    el("a", { class: "door", href: `#new/${purpose}` }, el("strong", {}, title), el("span", {}, words));
  const fan = el("div", { class: "fan" }, FAN.map((rank) => el("div", { class: "card up" }, face(rank, FAN))));
  const games = savedGames();
  show([
    el("header", { class: "welcome" }, fan, el("h1", {}, "Golf"), el("p", {}, "Always know what to play.")),
    el(
      "div",
      { class: "sheet fields" },
      door("follow", "Follow a real game", "Tap each card as it shows, and see your best move."),
      door("play", "Play against agents", "With hints when you want them, and a review of each hole."),
      door("position", "Set up a position", "Ask about any table, and link to it."),
      games.length > 0 && [el("h2", {}, "Your games"), el("ul", { class: "games" }, games.map(drawGame))],
    ),
  ]);
}

function drawGame({ id, label, progress, holes, time }) {
  const when = time > 0 && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = () => {
    if (!confirm("Delete this game? It cannot be brought back.")) return;
    forgetGame(id);
    openHome();
  };
  return el(
    "li",
    {},
    el("p", {}, label),
    el("p", { class: "aside" }, [progress, when].filter(Boolean).join(" · ")),
    el(
      "div",
      { class: "buttons" },
      el("a", { class: "button primary", href: `#game/${id}` }, "Carry on"),
      holes > 0 && el("a", { class: "button", href: `#review/${id}/${holes}` }, "Review"),
      button("Delete", remove),
    ),
  );
}
