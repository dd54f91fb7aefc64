// The felt: every grid, the stock, the pile and the card in hand.

import { classes, el } from "./dom.js";
import { face, spoken } from "./faces.js";

const LIES = { up: "face up", down: "face down", peeked: "face down and looked at", removed: "removed", empty: "empty" };

const WIDE = matchMedia("(width >= 860px)");
const MOST_ACROSS = 4;

/**
 * `look.taps` has the move that a tap on each spot makes, and `look.fixes` what a tap does on any other card.
 * `look.marks` has the words on a spot, `look.asked` the one in question, and `look.scores` a figure for each seat.
 * `look.seat` is drawn large on a small screen. A card that was not there in the table `look.before` is seen to arrive.
 */
export function drawTable(table, look) {
  const players = table.seats.length;
  const near = WIDE.matches ? table.me : look.seat;
  const fromMe = table.seats.map((_, index) => (table.me + index) % players);
  const others = fromMe.filter((seat) => seat !== near).map((seat) => drawSeat(table, seat, look));
  const felt = el(
    "section",
    { class: classes({ felt: true, fixing: look.isFixing }), "aria-label": "The table", tabindex: -1 },
    el("div", { class: "others", role: "group", "aria-label": "The other players", tabindex: 0 }, others),
    el("div", { class: "near" }, drawPiles(table, look), drawSeat(table, near, look)),
  );
  felt.style.setProperty("--columns", table.columns);
  felt.style.setProperty("--rows", table.seats[0].cards.length / table.columns);
  felt.style.setProperty("--across", Math.min(others.length, MOST_ACROSS));
  felt.style.setProperty("--lines", Math.ceil(others.length / MOST_ACROSS));
  return felt;
}

function drawSeat(table, seat, look) {
  const { name, cards } = table.seats[seat];
  const kind = classes({ seat: true, mine: seat === table.me, moving: seat === table.mover, closer: seat === table.closer });
  const plate = el("h2", { class: "plate" }, el("span", { class: "name" }, name), look.scores && el("span", { class: "score" }, look.scores[seat]));
  const grid = cards.map((card) => drawCard(card, `${name} ${card.spot.split(" ")[1]}`, table, look));
  const closed = seat === table.closer && el("p", { class: "closed" }, table.closed_by);
  return el("div", { class: kind }, plate, el("div", { class: "grid" }, grid), closed);
}

function drawPiles(table, look) {
  const pile = (card, label) =>
    el("div", { class: `pile ${card.spot}-pile` }, drawCard(card, label, table, look), el("span", {}, label));
  const holding = table.holding || look.asked === "hand";
  return el(
    "div",
    { class: "piles" },
    pile({ spot: "stock", lies: table.stock === 0 ? "empty" : "down" }, `Stock ${table.stock ?? ""}`.trim()),
    pile({ spot: "pile", rank: table.top, lies: table.top ? "up" : "empty" }, "Pile"),
    pile({ spot: "hand", rank: table.held, lies: table.held ? "up" : holding ? "down" : "empty" }, "In hand"),
  );
}

export function cardAt(spot, table) {
  return table.seats.flatMap((seat) => seat.cards).find((card) => card.spot === spot);
}

export function rankAt(spot, table) {
  return cardAt(spot, table)?.rank ?? { pile: table.top, hand: table.held }[spot];
}

function drawCard({ spot, rank, lies }, place, table, look) {
  const move = look.taps?.[spot];
  const fix = !move && rank && look.fixes?.[spot];
  const asked = spot === look.asked;
  const arriving = rank && look.before && rank !== rankAt(spot, look.before);
  const attributes = {
    class: classes({ card: true, [lies]: true, known: rank, asked, arriving, move, fixable: fix }),
    "data-spot": spot,
    "data-label": [`${place}: ${rank ? spoken(rank) : ""} ${LIES[lies]}`, asked && "asked for", fix && "tap to put right"].filter(Boolean).join(", "),
  };
  const behaviour = move || fix ? { type: "button", "data-focus": spot, onclick: move || fix } : { role: "img" };
  const card = el(
    move || fix ? "button" : "div",
    { ...attributes, ...behaviour },
    rank && face(rank, table.ranks),
    asked && !rank && el("span", { class: "query" }, "?"),
    spot.includes(" ") && el("span", { class: "slot", "data-words": spot.split(" ")[1] }),
  );
  markCard(card, look.marks?.[spot]);
  return card;
}

/** A `mark` has a kind and some words. It replaces any that the card had. */
export function markCard(card, mark) {
  if (card.dataset.mark) card.classList.remove(card.dataset.mark);
  card.querySelector(".mark")?.remove();
  card.dataset.mark = mark?.kind ?? "";
  card.setAttribute("aria-label", [card.dataset.label, mark?.kind === "matched" ? "matched" : mark?.words].filter(Boolean).join(", "));
  if (!mark) return;
  card.classList.add(mark.kind);
  card.append(el("span", { class: "mark", "data-words": mark.words }));
}
