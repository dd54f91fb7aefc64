// A position in an address: #position/format=1&preset=six-card&grid=…&grid=…&top=4

const FORMAT = 1;
const LISTS = { set: "settings", grid: "grids" };
const NUMBERS = ["format", "closer", "turn"];

export function emptyPosition({ preset, settings, players }) {
  return { format: FORMAT, preset, settings, grids: Array(players).fill("") };
}

/** The server checks it. */
export function readLink(query) {
  const position = { settings: [], grids: [] };
  for (const [name, value] of new URLSearchParams(query)) {
    if (Object.hasOwn(LISTS, name)) position[LISTS[name]].push(value);
    else position[name] = NUMBERS.includes(name) && /^\d+$/.test(value) ? Number(value) : value;
  }
  return position;
}

export function linkTo({ settings, grids, ...fields }) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  for (const setting of settings) query.append("set", setting);
  for (const grid of grids) query.append("grid", grid);
  return `#position/${query}`;
}
