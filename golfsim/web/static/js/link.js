// A position in an address: #position/preset=six-card&top=4&grid=…&grid=…&format=1

const FORMAT = 1;
const NUMBERS = ["format", "closer", "turn"];

export function emptyPosition({ preset, settings, players }) {
  return { format: FORMAT, preset, settings, grids: Array(players).fill("") };
}

/** The server checks it. A link has no punctuation of its own at its end, so any there came from a sentence. */
export function readLink(query) {
  const pairs = new URLSearchParams(query.replace(/[.,;:!)]+$/, ""));
  const { set, grid, ...fields } = Object.fromEntries([...pairs].map(([name, text]) => [name, valueOf(name, text)]));
  return { ...fields, settings: pairs.getAll("set"), grids: pairs.getAll("grid") };
}

function valueOf(name, text) {
  if (name === "peeked" && text === "true") return true;
  return NUMBERS.includes(name) && /^\d+$/.test(text) ? Number(text) : text;
}

/** The format comes last, so that a link that is cut short lacks it. */
export function linkTo({ format, settings, grids, ...fields }) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  for (const setting of settings) query.append("set", setting);
  for (const grid of grids) query.append("grid", grid);
  query.append("format", format);
  return `#position/${query}`;
}
