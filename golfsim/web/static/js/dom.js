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

export function fold(id, title, ...content) {
  return el("details", { id }, el("summary", { "data-focus": id }, title), content);
}

/** `fetchText` gives the file's content. */
export function downloadButton(label, name, fetchText) {
  return button(label, async ({ target }) => {
    target.parentElement.querySelector(".trouble")?.remove();
    try {
      const href = URL.createObjectURL(new Blob([await fetchText()]));
      el("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      target.after(el("span", { class: "trouble", role: "alert" }, error.message));
    }
  });
}

export function show(content, next) {
  redraw(document.getElementById("screen"), content, next);
}

/** The keyboard keeps its place, or else goes to the first of `next` that there is. */
export function redraw(screen, content, next = []) {
  const focused = document.activeElement;
  const usesKeyboard = screen.contains(focused) && focused.matches(":focus-visible");
  const open = [...screen.querySelectorAll("details[open][id]")].map((details) => details.id);
  replace(screen, content);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (!usesKeyboard) return;
  const same = `[data-focus="${CSS.escape(focused.dataset.focus ?? "")}"]:not(:disabled, .fixable)`;
  // A moment later, as the advice that says which card is best is drawn next.
  queueMicrotask(() => {
    const target = [same, ...next].map((selector) => screen.querySelector(selector)).find(Boolean);
    target?.focus({ preventScroll: true });
    if (target?.setSelectionRange && target.type === "text") target.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  });
}

/** For screen readers, which would miss a change in a screen that is drawn anew. */
export function announce(...sentences) {
  document.getElementById("spoken").textContent = sentences.filter(Boolean).join(" ");
}
