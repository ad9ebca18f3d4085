// The report's data, the filters, and the sums over both.

const report = JSON.parse(document.getElementById("data").textContent);
const filter = { property: null, cause: null, day: null };

const days = [...new Set([...report.tallies, ...report.turns, ...report.scores].map((item) => item.day))]
  .filter((day) => day != null)
  .sort((a, b) => a - b);
const hasTrend = days.length > 1;
const daysSpanned = hasTrend ? days.at(-1) - days[0] + 1 : 0;
// A day with no turns is a gap in a line. One such day stands for a run of them, which may be centuries long.
const everyDay = days.flatMap((day, at) => (days[at + 1] > day + 1 ? [day, day + 1] : [day]));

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
  const [turns, points, low] = ["turns", "points", "low"].map((name) => sum(tallies, (tally) => tally[name]));
  // Each day on which a conversation has rows counts its unmeasured turns. All days together count them once.
  const unmeasured = sum(tallies, (tally) => tally.unmeasured - (filter.day == null ? (tally.again ?? 0) : 0));
  const average = turns ? Math.floor((20 * points + turns) / (2 * turns)) / 10 : null;
  return { turns, low, unmeasured, average, lowShare: turns ? (100 * low) / turns : null };
}

function daily(tallies, figure) {
  const byDay = groupBy(tallies, (tally) => tally.day);
  return everyDay.map((day) => (byDay.has(day) ? pooled(byDay.get(day))[figure] : null));
}

const measuredDays = new Set(report.tallies.filter((tally) => tally.turns).map((tally) => tally.day));
const lastMeasuredDay = days.findLast((day) => measuredDays.has(day) && day < (report.openDay ?? Infinity));

/** The day that is set beside the week before it: the chosen one, else the last closed one with a grade. */
const focusDay = () => filter.day ?? lastMeasuredDay;

// With the days before the report's first, which are there only to be compared with.
const everyTally = [...report.earlier, ...report.tallies];

/** As the nightly has it: the difference of the two averages as shown. */
function comparison(tallies) {
  const day = focusDay();
  const inWeekBefore = (tally) => tally.day != null && tally.day < day && tally.day >= day - report.baselineDays;
  const now = pooled(tallies.filter((tally) => tally.day === day));
  const before = pooled(tallies.filter(inWeekBefore));
  const delta = now.turns && before.turns ? Math.round(10 * (now.average - before.average)) / 10 : null;
  return { now, before, delta };
}

/** Not a whole call, nor a turn that is explained for a judge's objection alone. Only these are in the nightly. */
const isGraded = (turn) => turn.grade != null;

const inTextOrder = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

function rankedCauses(turns) {
  return [...groupBy(turns, (turn) => turn.cause)]
    .map(([index, own]) => withTurns(report.causes[index], own))
    .sort((a, b) => b.turns.length - a.turns.length || b.lost - a.lost || inTextOrder(a.signature, b.signature));
}

const withTurns = (cause, turns) => ({ ...cause, turns, lost: sum(turns, (turn) => turn.lost) });

/** Every cause, those with none of these turns last. */
function everyCause(turns) {
  const ranked = rankedCauses(turns);
  const seen = new Set(ranked.map((cause) => cause.index));
  return [...ranked, ...report.causes.filter((cause) => !seen.has(cause.index)).map((cause) => withTurns(cause, []))];
}
