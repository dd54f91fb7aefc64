// Asking the server, saying so when it takes a while, and giving up when it takes too long.

const PATIENCE_MS = 500;
const LONGEST_MS = 20_000; // not counting the time that the server says that it is busy with one of the WAITS
const STATUS_MS = 3000;
const UNREACHABLE = "golfsim is not answering. See that it is running on the computer, and try again: nothing is lost.";
const WAITS = {
  compiling: "Getting ready. The first start takes about 15 seconds…",
  solving: "Solving this game, which can take two minutes…",
  measuring: "Getting to know this table. It takes up to 10 seconds, once…",
};

/** The server understood the request, and refused it. Trying again will not help. */
export class Refusal extends Error {}

/** The game has changed since this tab last saw it. */
export class Outdated extends Error {}

const waits = new Map(); // what to say of each request that is taking a while

function sayWhy() {
  document.getElementById("status").textContent = [...waits.values()].findLast(Boolean) ?? "";
}

async function whyBusy() {
  try {
    const state = await (await fetch("api/status", { signal: AbortSignal.timeout(STATUS_MS) })).json();
    return WAITS[Object.keys(WAITS).find((reason) => state[reason])];
  } catch {
    return null;
  }
}

/** Looks after one request until `wait` is aborted, which it does itself if the request takes too long. */
async function watch(wait, { isQuiet, longest = LONGEST_MS }) {
  let deadline = Date.now() + longest;
  while (Date.now() < deadline) {
    await new Promise((wake) => setTimeout(wake, PATIENCE_MS));
    const reason = !wait.signal.aborted && (await whyBusy());
    if (wait.signal.aborted) return;
    if (reason) deadline = Date.now() + longest;
    waits.set(wait, reason || (!isQuiet && "Thinking…"));
    sayWhy();
  }
  wait.abort();
}

/** Gives the reply's text. A `body` makes it a POST. Throws once `signal` is aborted, so that no late answer is drawn. */
export async function request(route, body, signal, manner = {}) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const wait = new AbortController();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", () => wait.abort(), { signal: wait.signal });
  watch(wait, manner);
  let reply, text;
  try {
    reply = await fetch(`api/${route}`, { ...sending, keepalive: manner.outlivesPage, signal: wait.signal });
    text = await reply.text();
  } catch {
    signal?.throwIfAborted();
    throw new Error(UNREACHABLE);
  } finally {
    wait.abort();
    waits.delete(wait);
    sayWhy();
  }
  signal?.throwIfAborted();
  if (reply.ok) return text;
  throw failureOf(reply, text);
}

function failureOf(reply, text) {
  if (reply.status === 404) return new Refusal("This link leads to nothing.");
  if (reply.status === 500) return new Error("Something went wrong in golfsim. All that came before it is kept.");
  const cause = reply.headers.get("Content-Type") === "application/json" ? JSON.parse(text).detail : text;
  return new ({ 400: Refusal, 409: Outdated, 413: Refusal }[reply.status] ?? Error)(cause);
}

export async function ask(route, body, signal, manner) {
  return JSON.parse(await request(route, body, signal, manner));
}
