// How often each check fired, and on which days.

const checkNames = new Map(report.checks); // a check that is not ours has none

function showChecks() {
  const measured = pooled(passing(report.tallies, "property", "day")).turns;
  const ranked = [...groupBy(passing(report.faults, "property"), (fault) => fault.check)]
    .map(([key, faults]) => ({ key, faults, turns: sum(passing(faults, "day"), (fault) => fault.turns) }))
    .filter((check) => check.turns)
    .sort((a, b) => b.turns - a.turns || inTextOrder(a.key, b.key));
  const build = ({ key, faults, turns }, at) =>
    el(
      `li.ranked.check${hasTrend ? "" : ".undated"}`,
      el("span.rank", at + 1),
      el("div.about", el("b", capitalised(checkNames.get(key) ?? "an outside grader's check")), el("div.quiet", el("code", key))),
      count(number(turns), plural(turns, "turn")),
      count(percent((100 * turns) / measured), "of measured"),
      hasTrend ? dailyBars(`Turns by day on which ${key} fired`, faults, (fault) => fault.turns) : meter(turns / ranked[0].turns),
    );
  paged("checks", ranked, 8, build, "No check fired here.");
}

sections.push(showChecks);
