// A position in an address: #position/format=1&preset=six-card&grid=…&grid=…&top=4

const FORMAT = 1;
const NUMBERS = ["format", "closer", "turn"];

export function emptyPosition({ preset, settings, players }) {
  return { format: FORMAT, preset, settings, grids: Array(players).fill("") };
}

/** The server checks it. */
export function readLink(query) {
  const pairs = new URLSearchParams(query);
  const { set, grid, ...fields } = Object.fromEntries([...pairs].map(([name, text]) => [name, valueOf(name, text)]));
  return { ...fields, settings: pairs.getAll("set"), grids: pairs.getAll("grid") };
}

function valueOf(name, text) {
  if (name === "peeked" && text === "true") return true;
  return NUMBERS.includes(name) && /^\d+$/.test(text) ? Number(text) : text;
}

export function linkTo({ settings, grids, ...fields }) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  for (const setting of settings) query.append("set", setting);
  for (const grid of grids) query.append("grid", grid);
  return `#position/${query}`;
}
