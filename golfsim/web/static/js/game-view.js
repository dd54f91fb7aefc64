// Drawing a game. Each control has a place of its own, so none appears where another has just been tapped.

import { hintBox } from "./advice.js";
import { button, classes, el, fold, header, show } from "./dom.js";
import { drawKeys } from "./keys.js";
import { drawResult, drawScorecard, recordButton } from "./scorecard.js";
import { drawStrategy } from "./strategy.js";
import { drawTable } from "./table.js";

const LATEST_LINES = 2;
const NEXT_STOPS = [".advised:enabled", ".ending .primary", ".near button.move", ".key:enabled", ".felt"];
const IN_THE_ENDING = ["check", "next"];

/** `before` is the table that was last drawn, if cards are to be seen arriving. */
export function drawGame(page, before) {
  const { screen } = page;
  const tool = (label, onclick, attributes) => button(label, onclick, { class: "button quiet", ...attributes });
  const tools = [
    tool("Undo", () => page.step("undo"), { "aria-keyshortcuts": "u", disabled: !screen.can_undo }),
    tool("Redo", () => page.step("redo"), { "aria-keyshortcuts": "r", disabled: !screen.can_redo }),
    screen.followed && tool("Fix", () => page.toggle("fix"), { "aria-keyshortcuts": "f", "aria-pressed": String(page.mode === "fix") }),
  ];
  const view = el("div", { class: "view" }, drawFelt(page, before), drawPanel(page));
  show([header(screen.hole, screen.title, tools), el("div", { class: "room" }, view, drawLedger(page))], NEXT_STOPS);
  if (!page.mode) page.advice?.draw();
}

function drawFelt(page, before) {
  const { table, offer, totals, scores, parts, entry_at: entryAt, hole_is_over: isOver } = page.screen;
  const steps = { fix: {}, instead: offer.instead?.[1] }[page.mode] ?? offer.spots;
  const matched = (parts ?? []).flatMap((part) => part.matched).map((spot) => [spot, { kind: "matched", words: "✓" }]);
  const marks = offer.to_check.length ? offer.to_check.map((spot) => [spot, { kind: "to-check", words: "Check" }]) : matched;
  const signed = (strokes) => (strokes < 0 ? String(strokes) : `+${strokes}`);
  return drawTable(table, {
    before,
    seat: offer.seat,
    asked: offer.asked,
    taps: Object.fromEntries(Object.entries(steps).map(([spot, step]) => [spot, () => page.step(step)])),
    fixes: Object.fromEntries(Object.keys(entryAt).map((spot) => [spot, () => page.fixing.cardAt(spot)])),
    isFixing: page.mode === "fix",
    marks: Object.fromEntries(marks),
    scores: isOver ? scores.at(-1).map(signed) : scores.length > 0 && totals.map(String),
  });
}

function drawPanel(page) {
  const { screen, mode } = page;
  const prompts = { fix: "Tap the card that is wrong.", instead: "Tap that card." };
  const words = el(
    "div",
    { class: "words" },
    el("p", { class: "last" }, page.notice ?? screen.last),
    !page.trouble && el("p", { class: "prompt" }, prompts[mode] ?? screen.offer.prompt),
    drawGuidance(page),
  );
  const isOver = screen.hole_is_over && mode !== "fix";
  const below = isOver ? drawResult(screen) : [el("div", { class: "controls" }, drawControls(page)), drawPad(page)];
  return el("section", { class: classes({ panel: true, steady: true, over: isOver }), "aria-label": "Your next step" }, words, below);
}

function stepButton(page, place, kind = "") {
  const [label, step] = page.screen.offer.buttons[place];
  return button(label, () => page.step(step), { class: `button ${place} ${kind}`, "data-step": step });
}

function drawGuidance(page) {
  const { screen, trouble, mode } = page;
  if (trouble) return el("p", { class: "trouble", role: "alert" }, trouble.message, " ", button(trouble.label, trouble.retry, { class: "button small" }));
  if (mode) return null;
  if (screen.hint) return hintBox();
  if (screen.awaits_me) return el("div", { class: "ending" }, button("Hint", () => page.hint(), { class: "button check" }));
  if (!screen.hole_is_over) {
    return el("ul", { class: "ways" }, Object.entries(screen.offer.ways).map(([deed, tap]) => el("li", {}, el("strong", {}, deed), " ", tap)));
  }
  const isChecked = !screen.offer.buttons.check;
  return el(
    "div",
    { class: "ending" },
    IN_THE_ENDING.filter((place) => screen.offer.buttons[place]).map((place) => stepButton(page, place, "primary")),
    isChecked && screen.parts && el("a", { class: "button review", href: `#review/${page.id}/${screen.hole_number}` }, "Review"),
    isChecked && screen.game_is_over && el("a", { class: "button primary next", href: "#" }, "New game"),
  );
}

function drawControls(page) {
  const { screen, fixing, mode } = page;
  const { buttons, instead, starters } = screen.offer;
  if (mode === "fix") {
    return [
      button("An earlier card", () => fixing.everyCard(), { class: "button discard" }),
      button("A hole's scores", showScores, { class: "button no-flip" }),
    ];
  }
  const isUntouched = screen.followed && screen.entries.length === 0;
  return [
    !mode && Object.keys(buttons).map((place) => stepButton(page, place)),
    !mode && starters.length > 0 && button("Another starts", () => fixing.starter(), { class: "button discard" }),
    instead && button(instead[0], () => page.toggle("instead"), { class: "button no-flip", "aria-pressed": String(mode === "instead") }),
    isUntouched && button("Scores only", () => fixing.scores(screen.hole_number), { class: "button play-on" }),
  ];
}

function showScores() {
  const scores = document.getElementById("scores");
  scores.open = true;
  scores.scrollIntoView();
}

function drawPad(page) {
  const { table, offer, story, followed } = page.screen;
  if (!followed) return el("div", { class: "latest" }, story.slice(-LATEST_LINES - 1, -1).reverse().map((line) => el("p", {}, line)));
  const isNaming = !page.mode && Object.keys(offer.keys).length > 0;
  if (!isNaming) return drawKeys(table.ranks, null);
  const struck = table.ranks.filter((rank) => !offer.keys[rank]);
  return drawKeys(table.ranks, (rank) => page.step(offer.keys[rank]), struck, (rank) => page.fixing.fellows(rank));
}

function drawLedger(page) {
  const { story, scores, rules, setting, followed, played_out: playedOut } = page.screen;
  const reviews = playedOut.map((hole) => el("a", { class: "button", href: `#review/${page.id}/${hole}` }, `Hole ${hole}`));
  const edit = followed && ((hole) => page.fixing.scores(hole));
  return el(
    "section",
    { class: "ledger", "aria-label": "More" },
    (followed || scores.length > 0) && fold("scores", "Scorecard", drawScorecard(page.screen, edit)),
    el("div", { class: "reasons" }),
    story.length > 0 && fold("story", "This hole so far", el("ol", {}, story.map((line) => el("li", {}, line)))),
    reviews.length > 0 && fold("reviews", "Reviews", el("div", { class: "buttons" }, reviews, recordButton(page.id))),
    drawStrategy(setting),
    fold("rules", "The rules", rules.map((paragraph) => el("p", {}, paragraph))),
  );
}
