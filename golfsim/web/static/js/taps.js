// Making sure that a tap does what was meant: the screen changes under the finger, and fingers bounce.

const BOUNCE_MS = 350;
const AFTER_A_WAIT_MS = 200; // someone who taps again because nothing happened has not yet seen the new screen
const NEAR_PX = 36;
const STUCK_MS = 2000;

let last = { x: 0, y: 0, until: 0 };
let current = null;

/** Drops a second tap on the same place, or a second press of Enter. */
export function dropBounce(event) {
  if (!event.isTrusted || !event.target.closest("button, a, summary, [type=checkbox]")) return;
  const isByKeyboard = event.detail === 0;
  const isNear = isByKeyboard || Math.hypot(event.clientX - last.x, event.clientY - last.y) < NEAR_PX;
  if (isNear && event.timeStamp < last.until) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  last = { x: event.clientX, y: event.clientY, until: event.timeStamp + BOUNCE_MS, time: event.timeStamp };
}

/**
 * Does one tap's work. A tap made meanwhile was meant for a table that has gone, so it is dropped.
 * But work that seems stuck gives way, and the signal that it was given is then aborted.
 */
export async function alone(work) {
  if (current && performance.now() - current.since < STUCK_MS) return;
  current?.stop.abort();
  const mine = (current = { since: performance.now(), stop: new AbortController() });
  document.body.ariaBusy = "true";
  try {
    await work(mine.stop.signal);
  } finally {
    if (current === mine) {
      current = null;
      document.body.ariaBusy = null;
    }
    const isFromATap = mine.since - last.time < BOUNCE_MS;
    if (isFromATap) last.until = Math.max(last.until, performance.now() + AFTER_A_WAIT_MS);
  }
}
