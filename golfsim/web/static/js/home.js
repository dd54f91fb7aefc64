// The first screen: what to do, and the games that are kept.

import { ask } from "./api.js";
import { strandedGames } from "./browser-storage.js";
import { confirmFirst } from "./dialog.js";
import { button, el, show } from "./dom.js";
import { face } from "./faces.js";

const FAN = ["A", "5", "K", "Q"];

export async function openHome(_, leaving) {
  const door = (purpose, title, words) =>
    el("a", { class: "door", href: `#new/${purpose}` }, el("strong", {}, title), el("span", {}, words));
  const fan = el("div", { class: "fan" }, FAN.map((rank) => el("div", { class: "card up" }, face(rank, FAN))));
  const deleteButton = (remove) =>
    button("Delete", () =>
      confirmFirst("Delete this game?", "It cannot be brought back.", "Delete it", async () => {
        await remove();
        await openHome(_, leaving);
      }),
    );
  const games = [
    ...(await ask("games", null, leaving)).map((game) => drawGame(game, deleteButton(() => ask(`games/${game.id}/delete`, {})))),
    ...strandedGames().map((key) => drawStranded(deleteButton(() => localStorage.removeItem(key)))),
  ];
  show([
    el("header", { class: "welcome" }, fan, el("h1", {}, "Golf"), el("p", {}, "Always know what to play.")),
    el(
      "div",
      { class: "sheet fields" },
      door("follow", "Follow a real game", "Tap each card as it shows, and see your best move. Or just keep the score."),
      door("play", "Play against agents", "With hints when you want them, and a review of each hole."),
      door("position", "Set up a position", "Ask about any table, and link to it."),
      games.length > 0 && [el("h2", {}, "Your games"), el("ul", { class: "games" }, games)],
    ),
  ]);
}

function drawGame({ id, label, progress, to_review: toReview, time, is_over: isOver }, deleteButton) {
  const when = new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el(
    "li",
    {},
    el("p", {}, label),
    el("p", { class: "aside" }, `${progress} · ${when}`),
    el(
      "div",
      { class: "buttons" },
      el("a", { class: "button primary", href: `#game/${id}` }, isOver ? "See the result" : "Carry on"),
      toReview && el("a", { class: "button", href: `#review/${id}/${toReview}` }, "Review"),
      deleteButton,
    ),
  );
}

function drawStranded(deleteButton) {
  return el("li", {}, el("p", {}, "A game in this browser that is damaged, or was dealt by another computer"), el("div", { class: "buttons" }, deleteButton));
}
