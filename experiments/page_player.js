// For benchmark_page.py: a person who follows the page's advice, and reports random cards and moves for the others.

const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const painted = () => new Promise((wake) => requestAnimationFrame(() => setTimeout(wake)));

function nextTarget(pick) {
  const hint = findAll("button").find((button) => button.textContent === "Hint");
  const key = pick(findAll(".key:enabled:not(.struck)"));
  const obvious = find(".advised:enabled") ?? find('[data-step="checked"], [data-step="next hole"]') ?? hint;
  if (obvious || find(".asked")) return obvious ?? key;
  return find('[data-step="pass"]') ?? pick([...findAll(".near .seat .move:not(.up)"), key].filter(Boolean));
}

/** `pause` is how long each hint is read for, in ms. With `searches`, one hint in each hole is left to be refined. */
window.play = async ({ seed, holes, pause = 0, searches = false }) => {
  const pick = (things) => things[(seed = (seed * 48271) % 2147483647) % things.length];
  const played = { taps: 0, searches: 0, waits: [] };
  let finished = 0;
  while (!(find(".result") && !find('[data-step="checked"]') && ++finished === holes)) {
    if (searches && played.searches === finished && find(".hint") && find(".hand-pile .known")) {
      while (find(".thinking")) await sleep(50);
      if (!find(".chance")) faults.push(find(".hint").textContent);
      played.searches++;
    }
    if (find(".hint")) await sleep(pause);
    if (find(".trouble") || faults.length) throw new Error(faults[0] ?? find(".trouble").textContent);
    const target = document.body.ariaBusy ? null : nextTarget(pick);
    if (!target) {
      await sleep(50);
      continue;
    }
    const tapped = performance.now();
    target.click();
    while (document.body.ariaBusy) await sleep(2);
    await painted();
    played.taps++;
    if (find(".hint")) played.waits.push(performance.now() - tapped);
  }
  return played;
};
