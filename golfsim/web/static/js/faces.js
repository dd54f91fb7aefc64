// Card faces, on a canvas of 100 by 140. Suits play no part in Golf, so each rank always wears the same one.

import { svg } from "./dom.js";

const SUITS = [
  { ink: "black", path: "M0-10C-3-5-10-2-10 3c0 5 6 6 9 2 0 3-1 4-3 6h8C2 9 1 8 1 5c3 4 9 3 9-2C10-2 3-5 0-10Z" },
  { ink: "red", path: "M0 10C-3 5-10 1-10-4c0-7 8-8 10-1 2-7 10-6 10 1C10 1 3 5 0 10Z" },
  { ink: "black", path: "M-3-1A5.2 5.2 0 1 1 3-1 5 5 0 1 1 1 5c0 3 1 4 3 6h-8c2-2 3-3 3-6A5 5 0 1 1-3-1Z" },
  { ink: "red", path: "M0-11Q3-5 8.5 0 3 5 0 11-3 5-8.5 0-3-5 0-11Z" },
];
const STAR = { ink: "purple", path: "M0-11 3-3.5 11-3 5 2.3 6.8 10 0 5.8-6.8 10-5 2.3-11-3-3-3.5Z" };
const [LEFT, MIDDLE, RIGHT] = [33, 50, 67];
const pairs = (...heights) => heights.flatMap((y) => [[LEFT, y], [RIGHT, y]]);
const singles = (...heights) => heights.map((y) => [MIDDLE, y]);
const PIPS = {
  2: singles(44, 104),
  3: singles(44, 74, 104),
  4: pairs(46, 104),
  5: [...pairs(46, 104), ...singles(75)],
  6: pairs(46, 75, 104),
  7: [...pairs(46, 75, 104), ...singles(60)],
  8: [...pairs(46, 75, 104), ...singles(60, 90)],
  9: [...pairs(44, 65, 86, 107), ...singles(75)],
  10: [...pairs(44, 65, 86, 107), ...singles(54, 97)],
};
const HATS = {
  J: "M38 58q0-13 14-13 9 0 12 5l8-9q1 11-6 17Z",
  Q: "M39 58l-3-12 9 6 7-11 7 11 9-6-3 12Z",
  K: "M38 58V42l7 8 7-10 7 10 7-8v16Z",
  X: "M39 58q-1-9-8-8 7-9 16 0 0-8 5-11 5 3 5 11 9-9 16 0-7-1-8 8Z",
};

/** A rank as people say it. */
export function spoken(rank) {
  return rank === "X" ? "joker" : rank;
}

function pip(suit, x, y, scale) {
  return svg("path", { d: suit.path, transform: `translate(${x} ${y}) scale(${scale})` });
}

function figure(rank, suit) {
  return [
    svg("rect", { class: "frame", x: 28, y: 36, width: 48, height: 72, rx: 4 }),
    svg("path", { d: "M29 107q1-25 23-27 22 2 23 27Z" }),
    svg("circle", { class: "skin", cx: 52, cy: 67, r: 12 }),
    rank === "K" && svg("path", { class: "gold", d: "M41 71q11 6 22 0-2 14-11 16-9-2-11-16Z" }),
    [47.5, 56.5].map((cx) => svg("circle", { cx, cy: 66, r: 1.4 })),
    svg("path", { class: "gold", d: HATS[rank] }),
    svg("g", { class: "gold" }, pip(suit, 52, 97, 0.6)),
  ];
}

function middle(rank, suit) {
  if (rank in HATS) return figure(rank, suit);
  if (rank in PIPS) return PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.74));
  return pip(suit, 51, 73, 2.2);
}

function joker() {
  const word = svg("text", { class: "word", x: 52, y: 130 }, "JOKER");
  return [STAR.ink, svg("g", { class: "full" }, word, figure("X", STAR)), svg("g", { class: "brief" }, pip(STAR, 50, 70, 3.6))];
}

function suited(rank, ranks) {
  if (rank === "X") return joker();
  const suit = SUITS[ranks.indexOf(rank) % SUITS.length];
  const brief = svg("g", { class: "brief" }, svg("text", { class: "big", x: 50, y: 72 }, rank), pip(suit, 50, 106, 2));
  const index = svg("text", { class: "index", x: rank.length > 1 ? 21 : 16, y: 30 }, rank);
  return [suit.ink, svg("g", { class: "full" }, index, middle(rank, suit)), brief];
}

function numbered(rank, ranks) {
  const inks = ["blue", "green", "amber", "red"];
  const ink = inks[Math.floor((ranks.indexOf(rank) * inks.length) / ranks.length)];
  const band = svg("rect", { class: "tint", x: 6, y: 6, width: 88, height: 128, rx: 7 });
  return [ink, band, svg("text", { class: "big", x: 50, y: 93 }, rank)];
}

/** A pack with no picture cards is drawn as plain numbers. */
export function face(rank, ranks) {
  const hasPictures = ["A", "J", "Q", "K"].some((picture) => ranks.includes(picture));
  const [ink, ...parts] = (hasPictures || rank === "X" ? suited : numbered)(rank, ranks);
  return svg("svg", { class: `face ${ink}`, viewBox: "0 0 100 140", "aria-hidden": "true" }, parts);
}
