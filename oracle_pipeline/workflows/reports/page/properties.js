// Which property got worse, at the top of the page and in the table of all of them.

const MOST_NAMED = 3;

/** Those that pass the filter: the largest fall first, as in the nightly, then by their share of low turns. */
function propertyRows() {
  const [shown, compared] = [report.tallies, everyTally].map((tallies) => groupBy(tallies, (tally) => tally.property));
  const rows = report.properties.map((named, property) => {
    const tallies = shown.get(property) ?? [];
    return { ...named, property, tallies, total: pooled(passing(tallies, "day")), ...comparison(compared.get(property) ?? []) };
  });
  const byChange = (a, b) => (a.delta ?? 99) - (b.delta ?? 99) || (a.delta == null ? 0 : inTextOrder(a.ticker, b.ticker));
  return passing(rows, "property").sort((a, b) => byChange(a, b) || (b.total.lowShare ?? -1) - (a.total.lowShare ?? -1));
}

const fromTo = ({ before, now }) => `${oneDecimal(before.average)} → ${oneDecimal(now.average)}`;

function showFalls() {
  const rows = propertyRows().filter((row) => row.id != null);
  const compared = rows.filter((row) => row.delta != null);
  const falls = compared.filter((row) => row.delta < 0);
  const silent = rows.filter((row) => row.before.turns && !row.now.turns).map((row) => row.ticker);
  const lastClosed = report.openDay - 1;
  const isStale = report.openDay != null && filter.day == null && lastMeasuredDay < lastClosed;
  if (!compared.length && !silent.length && !isStale) return fill(byId("fell"));
  const day = shortDay(focusDay()) + (focusDay() === report.openDay ? " so far" : "");
  const headline = () => {
    if (falls.length) return el("b.bad", `${filter.property == null ? "Fell most" : "Fell"} on ${day}`);
    return el("b", `${filter.property == null ? "No property fell" : `${rows[0].ticker} did not fall`} on ${day}`);
  };
  const others = (all, noun) => (all.length > MOST_NAMED ? ` and ${number(all.length - MOST_NAMED)} ${noun}` : "");
  fill(
    byId("fell"),
    el(
      "div.card.lead",
      isStale && el("p.warn", `No turn was measured on ${shortDay(lastClosed)}, the last closed day.`),
      compared.length > 0 && el("p", headline(), el("span.quiet", " vs the week before")),
      el("ol", falls.slice(0, MOST_NAMED).map(fallItem)),
      falls.length > MOST_NAMED && el("p.quiet", capitalised(others(falls, "more in the table below.").trim())),
      silent.length > 0 &&
        el("p.quiet", `No turn measured on ${day}: ${silent.slice(0, MOST_NAMED).join(", ")}${others(silent, "more")}.`),
    ),
  );
}

function fallItem(row) {
  const choose = () => setFilter({ property: row.property, cause: null, day: focusDay() }, "causes-title");
  const figures = `${fromTo(row)}, ${number(row.now.low)} of ${counted(row.now.turns, "turn")} below ${report.lowGrade}`;
  const [top] = rankedCauses(report.turns.filter((turn) => turn.property === row.property && turn.day === focusDay() && isGraded(turn)));
  const name = linkButton(present([row.ticker, row.name]).join(" "), choose);
  return el(
    "li",
    el("p.tags", el("b", change(row.delta)), name, el("span.quiet", figures)),
    top && el("p.quiet", `Top cause, with ${counted(top.turns.length, "turn")}: ${top.title}`, top.doubt && el("span.bad", ` (${top.doubt})`)),
  );
}

function showProperties() {
  // A score whose call is not stored has no property either, but that makes no row.
  const rows = propertyRows().filter(({ id, tallies, before }) => id != null || tallies.length || before.turns);
  const hasChange = rows.some((row) => row.delta != null);
  const order = hasChange
    ? `Largest fall first. A change sets that day's average against that of the ${report.baselineDays} days before.`
    : "Largest share of low turns first.";
  const span = hasChange && hasTrend && filter.day == null ? " The other columns are over all days." : "";
  byId("properties-about").textContent = `${order}${span} An unmeasured turn has no checks row, and is in no average.`;
  const changeHeading = hasChange && `Change on ${shortDay(focusDay())}`;
  fill(
    byId("properties-head"),
    headingRow(["Property", changeHeading, "Average", `Below ${report.lowGrade}`, "Measured", "Unmeasured", hasTrend && "Grade trend"]),
  );
  paged("properties", rows, 10, (row) => propertyRow(row, hasChange), "No turn here is measured.");
}

function propertyRow(row, hasChange) {
  const { ticker, name, property, tallies, total, delta } = row;
  const choose = () => setFilter({ property }, "property");
  const cells = [
    el("td", linkButton(ticker, choose), name && el("span.quiet", ` ${name}`)),
    hasChange && el("td", change(delta), delta != null && el("span.quiet.from-to", ` ${fromTo(row)}`)),
    [oneDecimal(total.average), percent(total.lowShare), number(total.turns), number(total.unmeasured)].map((text) => el("td", text)),
    hasTrend && el("td", sparkline(`Average grade of ${ticker} by day`, daily(tallies, "average"), propertyColour(property))),
  ];
  return el("tr", present(cells));
}

sections.push(showFalls, showProperties);
