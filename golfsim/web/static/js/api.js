// Asking the server, and saying so when it takes a while.

const PATIENCE_MS = 500;
const UNREACHABLE = "golfsim is not answering. Start golfsim serve again, and then carry on: nothing is lost.";

/** The server understood the request, and refused it. Trying again will not help. */
export class Refusal extends Error {}

let waiting = 0;
let timer;

async function sayWhy() {
  const state = await fetch("api/status").then((reply) => reply.json()).catch(() => ({}));
  if (!waiting) return;
  const words = state.compiling ? "Compiling. The first start can take a minute or two…" : "Thinking…";
  const status = document.getElementById("status");
  // A search has its own notice, beside the advice.
  status.textContent = state.compiling || !document.querySelector(".thinking") ? words : "";
  clearTimeout(timer);
  timer = setTimeout(sayWhy, PATIENCE_MS);
}

export async function request(route, body, signal) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  if (!waiting++) timer = setTimeout(sayWhy, PATIENCE_MS);
  try {
    const reply = await fetch(`api/${route}`, { ...sending, signal }).catch(() => {
      signal?.throwIfAborted();
      throw new Error(UNREACHABLE);
    });
    if (reply.ok) return reply;
    const isJson = reply.headers.get("Content-Type") === "application/json";
    const cause = isJson ? (await reply.json()).detail : await reply.text();
    throw [400, 413].includes(reply.status) ? new Refusal(cause) : new Error(cause);
  } finally {
    if (!--waiting) {
      clearTimeout(timer);
      document.getElementById("status").textContent = "";
    }
  }
}

/** Throws once `signal` is aborted, so that no late answer is drawn. */
export async function ask(route, body, signal) {
  const answer = await (await request(route, body, signal)).json();
  signal?.throwIfAborted();
  return answer;
}
