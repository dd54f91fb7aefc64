// The rules of a table: the server's questions, the rules read back, and keeping them under a name.

import { ask, request } from "./api.js";
import { answering, confirmFirst, openDialog } from "./dialog.js";
import { button, downloadButton, el, fold, labelled, select } from "./dom.js";
import { drawStrategy } from "./strategy.js";

/** `change` sends a change of the form to the server, and `redraw` is given the form that another route returns. */
export function drawHouseRules(form, change, redraw) {
  const { "": first = [], ...more } = form.questions;
  const isChanged = String(form.choice.settings) !== String(form.unchanged);
  const question = ({ text, choices, chosen }) =>
    labelled(text, select(choices.map((choice) => [choice, choice]), chosen, (choice) => change({ answer: [text, choice] }), { "data-focus": text }));
  const group = ([heading, questions], index) => fold(`more-${index}`, heading, el("div", { class: "fields" }, questions.map(question)));
  const tools = [
    isChanged && button("Back to the usual rules", () => change({ settings: form.unchanged })),
    !form.problem && button("Keep these rules", () => askForName(form, redraw)),
    !form.problem && downloadButton("Download as a rule file", "golf-rules.toml", () => request("rules/file", form.choice)),
    form.kept_as && button("Delete these rules", () => askToDelete(form.kept_as, redraw)),
  ];
  const asked = el("div", { class: "fields questions" }, first.map(question), !form.problem && fold("more", "More", Object.entries(more).map(group)));
  return [
    fold("house", isChanged ? "House rules (changed)" : "House rules", asked, el("p", { class: "buttons" }, tools)),
    !form.problem && fold("read", "Read the rules back", form.paragraphs.map((paragraph) => el("p", {}, paragraph))),
    !form.problem && drawStrategy({ ...form.choice, players: form.players }),
  ];
}

function askForName(form, redraw) {
  const name = el("input", { value: form.kept_as, maxlength: form.longest_rules_name, placeholder: "As in Grandma's rules" });
  const keep = answering(async () => redraw(await ask("rules/keep", { ...form.choice, name: name.value, replace: name.value.trim() === form.kept_as })));
  const onsubmit = (event) => {
    event.preventDefault();
    keep();
  };
  openDialog("Keep these rules", el("form", { class: "fields", onsubmit }, labelled("Name", name), el("button", { class: "button primary" }, "Keep them")));
}

function askToDelete(name, redraw) {
  confirmFirst(`Delete ${name}?`, "Games that use these rules are kept.", "Delete them", async () => redraw(await ask("rules/delete", { name })));
}
