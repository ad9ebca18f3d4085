// The report's data, the filters, and the sums over both.

const report = JSON.parse(document.getElementById("data").textContent);
const filter = { property: null, cause: null, day: null };

const days = [...new Set([...report.tallies, ...report.turns].map((item) => item.day))]
  .filter((day) => day != null)
  .sort((a, b) => a - b);
const hasTrend = days.length > 1;
const daysSpanned = hasTrend ? days.at(-1) - days[0] + 1 : 0;
// A day with no turns is a gap in a line. One stray date, centuries off, must not make a million of them.
const everyDay = daysSpanned > 1500 ? days : Array.from({ length: daysSpanned }, (_, at) => days[0] + at);

/** The items that pass the named filters. */
const passing = (items, ...names) =>
  items.filter((item) => names.every((name) => filter[name] == null || item[name] === filter[name]));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

/** Rounds half up in whole numbers, as the nightly line does. */
function pooled(tallies = []) {
  const [turns, points, low, unmeasured] = ["turns", "points", "low", "unmeasured"].map((name) =>
    sum(tallies, (tally) => tally[name]),
  );
  const average = turns ? Math.floor((20 * points + turns) / (2 * turns)) / 10 : null;
  return { turns, low, unmeasured, average, lowShare: turns ? (100 * low) / turns : null };
}

function daily(tallies, figure) {
  const byDay = groupBy(tallies, (tally) => tally.day);
  return everyDay.map((day) => (byDay.has(day) ? pooled(byDay.get(day))[figure] : null));
}

/** The day that is set beside the week before it: the chosen one, else the last that has closed. */
const focusDay = () => filter.day ?? days.findLast((day) => day !== report.openDay);

function deltaOnFocusDay(tallies) {
  const day = focusDay();
  const inWeekBefore = (tally) => tally.day != null && tally.day < day && tally.day >= day - report.baselineDays;
  const now = pooled(tallies.filter((tally) => tally.day === day)).average;
  const before = pooled(tallies.filter(inWeekBefore)).average;
  return now == null || before == null ? null : Math.round(10 * (now - before)) / 10;
}

function rankedCauses(turns) {
  return [...groupBy(turns, (turn) => turn.cause)]
    .map(([index, own]) => ({ ...report.causes[index], turns: own, lost: sum(own, (turn) => turn.lost) }))
    .sort((a, b) => b.turns.length - a.turns.length || b.lost - a.lost || a.signature.localeCompare(b.signature));
}
