// The view lives in the address: its filters, its open turns and how long each list is.

const openTurns = new Set();
const lengths = new Map(); // by list, once it has been made longer
const LENGTH = "show-";

/** A name that is not yet taken, and now is. */
function claim(taken, wanted) {
  let name = wanted;
  for (let copy = 2; taken.has(name); copy++) name = `${wanted}~${copy}`;
  taken.add(name);
  return name;
}

// A property may have any id, "unassigned" included.
const propertyKeys = new Set(report.properties.map(({ id }) => id));
/** By filter, the value that each key in the address stands for. */
const values = {
  property: new Map(report.properties.map(({ id }, at) => [id ?? claim(propertyKeys, "unassigned"), at])),
  cause: new Map(report.causes.map(({ signature, index }) => [signature, index])),
  day: new Map(days.map((day) => [isoDay(day), day])),
};
const keyOf = (name) => [...values[name]].find(([, value]) => value === filter[name])?.[0];

// A turn's own id may recur in another conversation, and in a scan so may a conversation's.
const turnKeys = new Set();
for (const turn of report.turns) {
  const { id } = report.calls[turn.call];
  turn.address = claim(turnKeys, turn.key.startsWith(`${id}#`) ? turn.key : `${id}#${turn.key}`);
}

/** Only a change of filter is a step for Back to undo. */
function writeAddress(isStep = false) {
  const pairs = [
    ...Object.keys(filter).filter((name) => filter[name] != null).map((name) => [name, keyOf(name)]),
    ...[...lengths].map(([list, length]) => [LENGTH + list, length]),
    ...[...openTurns].map((turn) => ["turn", turn.address]),
  ];
  history[isStep ? "pushState" : "replaceState"]("visited", "", `#${new URLSearchParams(pairs)}`);
}

/** Returns a sentence for each thing that the address names and this report lacks. */
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const quoted = (key) => `“${key.length > 120 ? `${key.slice(0, 120)}…` : key}”`;
  const absent = [];
  for (const name in filter) {
    const key = address.get(name);
    filter[name] = values[name].get(key) ?? null;
    if (key && filter[name] == null) absent.push(`This report has nothing for the ${name} ${quoted(key)}, so that filter is off.`);
  }
  lengths.clear();
  for (const [name, length] of address) {
    if (name.startsWith(LENGTH) && Number(length) > 0) lengths.set(name.slice(LENGTH.length), Number(length));
  }
  openTurns.clear();
  const listed = passing(report.turns, "property", "cause", "day");
  for (const key of address.getAll("turn")) {
    const turn = listed.find((one) => one.address === key);
    if (turn) openTurns.add(turn);
    else if (turnKeys.has(key)) absent.push(`The filters leave out the turn ${quoted(key)}.`);
    else absent.push(`This report has no low turn ${quoted(key)}.`);
  }
  return absent;
}
