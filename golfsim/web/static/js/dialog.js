// A question that covers the screen until it is answered. There is one at a time.

import { button, el, replace } from "./dom.js";

const dialog = document.querySelector("dialog");

export function openDialog(title, ...content) {
  const heading = el("header", {}, el("h2", { id: "dialog-title" }, title), button("Cancel", closeDialog));
  replace(dialog, heading, el("p", { class: "trouble", role: "alert" }), content);
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector("input") ?? heading.lastChild).focus();
}

export function closeDialog() {
  dialog.close();
  replace(dialog);
}

/** Says why the answer was refused. False if no dialog is open to say it in. */
export function complainInDialog(message) {
  if (dialog.open) replace(dialog.querySelector(".trouble"), message);
  return dialog.open;
}

/** For a button that answers: the dialog closes only if `work` succeeds. */
export function answering(work) {
  return async () => {
    try {
      await work();
      closeDialog();
    } catch (error) {
      complainInDialog(error.message);
    }
  };
}

export function confirmFirst(title, words, label, work) {
  openDialog(title, el("p", {}, words), button(label, answering(work), { class: "button primary" }));
}
