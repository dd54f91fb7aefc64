// The felt: every grid, the stock, the pile and the card in hand.

import { classes, el } from "./dom.js";
import { face } from "./faces.js";

const LIES = { up: "face up", down: "face down", peeked: "face down and looked at", removed: "removed", empty: "empty" };

/**
 * `look.taps` has what a tap on each spot does, `look.marks` the words on it, and `look.asked` the one in question.
 * `look.seat` is drawn large on a small screen, and `look.scores` has a few words for each seat.
 * A card that was not there in the table `look.before` is seen to arrive.
 */
export function drawTable(table, look) {
  const seats = table.seats.map((_, seat) => drawSeat(table, seat, look));
  const fromMyLeft = [...seats.slice(table.me + 1), ...seats.slice(0, table.me)];
  const felt = el(
    "section",
    { class: classes({ felt: true, crowded: seats.length > 4 }), "aria-label": "The table" },
    fromMyLeft,
    el("div", { class: "break" }),
    drawPiles(table, look),
    seats[table.me],
  );
  felt.style.setProperty("--columns", table.columns);
  felt.style.setProperty("--rows", table.seats[0].cards.length / table.columns);
  felt.style.setProperty("--across", Math.min(seats.length - 1, 4));
  return felt;
}

function drawSeat(table, seat, look) {
  const { name, cards } = table.seats[seat];
  const kind = classes({ seat: true, mine: seat === table.me, large: seat === look.seat, moving: seat === table.mover });
  const plate = el(
    "h2",
    { class: "plate" },
    el("span", { class: "name" }, name),
    seat === table.closer && el("span", { class: "closed" }, "closed"),
    look.scores && el("span", { class: "score" }, look.scores[seat]),
  );
  const grid = cards.map((card) => drawCard(card, `${name} ${card.spot.split(" ")[1]}`, table, look));
  return el("div", { class: kind }, plate, el("div", { class: "grid" }, grid));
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
  const tap = look.taps?.[spot];
  const mark = look.marks?.[spot];
  const asked = spot === look.asked;
  const arriving = rank && look.before && rank !== rankAt(spot, look.before);
  const attributes = {
    class: classes({ card: true, [lies]: true, known: rank, asked, arriving, [mark?.kind]: mark }),
    "data-spot": spot,
    "aria-label": [`${place}: ${rank ?? ""} ${LIES[lies]}`, mark?.words, asked && "asked for"].filter(Boolean).join(", "),
  };
  const behaviour = tap ? { type: "button", "data-focus": spot, onclick: tap } : { role: "img" };
  return el(
    tap ? "button" : "div",
    { ...attributes, ...behaviour },
    rank && face(rank, table.ranks),
    asked && !rank && el("span", { class: "query" }, "?"),
    spot.includes(" ") && el("span", { class: "slot" }, spot.split(" ")[1]),
    mark && el("span", { class: "mark" }, mark.words),
  );
}
