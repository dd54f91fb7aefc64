// A control for every rule. The server lists them, and each change becomes a setting such as jokers=2.

import { el, labelled, select, tick } from "./dom.js";

/** `change` is given the new list of settings. */
export function drawHouseRules(fields, settings, change) {
  const changed = new Map(settings.map((setting) => String(setting).split(/=(.*)/).slice(0, 2)));
  const entry = (key, usual) => ({
    value: changed.get(key) ?? String(usual),
    set(value) {
      if (value === String(usual) || value === "") changed.delete(key);
      else changed.set(key, value);
      change([...changed].map((pair) => pair.join("=")));
    },
  });
  return fields.map((field) => {
    const name = field.key[0].toUpperCase() + field.key.slice(1).replaceAll("_", " ");
    const help = el("p", { class: "aside" }, field.help);
    return el("div", { class: "rule" }, CONTROLS[field.kind](name, field, entry), help);
  });
}

function input(type, { value, set }) {
  return el("input", { type, value, onchange: (event) => set(event.target.value.trim()) });
}

function group(name, kind, controls) {
  return el("fieldset", {}, el("legend", {}, name), el("div", { class: kind }, controls));
}

const CONTROLS = {
  number: (name, field, entry) => labelled(name, input("number", entry(field.key, field.value))),
  text: (name, field, entry) => labelled(name, input("text", entry(field.key, field.value))),

  choice(name, field, entry) {
    const { value, set } = entry(field.key, field.value);
    return labelled(name, select(field.choices.map((choice) => [choice, choice]), value, set));
  },

  flag(name, field, entry) {
    const { value, set } = entry(field.key, field.value);
    return tick(name, value === "true", (event) => set(String(event.target.checked)));
  },

  several(name, field, entry) {
    const { value, set } = entry(field.key, field.value.join(",") || "none");
    const chosen = new Set(value.split(","));
    const toggle = (choice) => () => {
      if (!chosen.delete(choice)) chosen.add(choice);
      set(field.choices.filter((other) => chosen.has(other)).join(",") || "none");
    };
    return group(name, "buttons", field.choices.map((choice) => tick(choice, chosen.has(choice), toggle(choice))));
  },

  ranks(name, field, entry) {
    const control = ([rank, usual]) => labelled(rank, input("number", entry(`${field.key}.${rank}`, usual)));
    return group(name, "ranks", field.value.map(control));
  },
};
