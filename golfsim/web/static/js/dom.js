// Building elements. Text only ever goes in as text, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0) element.setAttribute(name, value);
  }
  replace(element, children);
  return element;
}

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Children may be nested in lists, and a false or missing one is left out. */
export function replace(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export function classes(flags) {
  return Object.keys(flags).filter((name) => flags[name]).join(" ");
}

export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", class: "button", "data-focus": label, onclick, ...attributes }, label);
}

export function select(choices, chosen, onchoose, attributes = {}) {
  const options = choices.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
  const onchange = (event) => onchoose(choices[event.target.selectedIndex][0]);
  return el("select", { onchange, ...attributes }, options);
}

export function labelled(label, control) {
  return el("label", { class: "field" }, el("span", {}, label), control);
}

export function tick(label, checked, onchange) {
  return el("label", { class: "tick" }, el("input", { type: "checkbox", "data-focus": label, checked, onchange }), label);
}

export function header(title, subtitle, ...tools) {
  const home = el("a", { class: "button quiet", href: "#", "aria-label": "Home" }, "‹");
  const titles = el("div", { class: "titles" }, el("h1", {}, title), el("p", {}, subtitle));
  return el("header", { class: "bar" }, home, titles, tools);
}

/** Draws a screen. The keyboard keeps its place, or else goes to the first of `next` that there is. */
export function show(content, next = []) {
  const screen = document.getElementById("screen");
  const focused = document.activeElement;
  const usesKeyboard = screen.contains(focused) && focused.matches(":focus-visible");
  const open = [...screen.querySelectorAll("details[open][id]")].map((details) => details.id);
  replace(screen, content);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (!usesKeyboard) return;
  const same = `[data-focus="${CSS.escape(focused.dataset.focus ?? "")}"]:enabled`;
  const targets = [same, ...next, "button:enabled"].map((selector) => screen.querySelector(selector));
  targets.find(Boolean)?.focus();
}

/** Does one tap's work. A tap made meanwhile was meant for a table that has gone, so it is dropped. */
export async function alone(work) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  try {
    await work();
  } finally {
    document.body.ariaBusy = null;
  }
}

/** For screen readers, which would miss a change in a screen that is drawn anew. */
export function announce(...sentences) {
  document.getElementById("spoken").textContent = sentences.filter(Boolean).join(" ");
}
