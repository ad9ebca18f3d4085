// How the grades stand: the tiles, the trends and the table of properties.

const MOST_LINES = 6; // beyond this, one line stands for all properties

const propertyColour = (index) => `series-${report.properties.length <= MOST_LINES ? index : 0}`;

function showTiles() {
  const total = pooled(passing(report.tallies, "property", "day"));
  const delta = deltaOnFocusDay(passing(report.tallies, "property"));
  const causes = groupBy(passing(report.turns, "property", "day"), (turn) => turn.cause).size;
  const unmeasuredShare = total.unmeasured && (100 * total.unmeasured) / (total.turns + total.unmeasured);
  const tile = (name, figure, ...note) =>
    el("div.card", el("dt.quiet", name), el("dd.figure", figure), el("dd.quiet", note));
  fill(
    byId("tiles"),
    tile(
      "Average grade",
      oneDecimal(total.average),
      ...(delta == null ? ["out of 10"] : [change(delta), ` on ${shortDay(focusDay())} vs the week before`]),
    ),
    tile(`Below ${report.lowGrade}`, percent(total.lowShare), `${number(total.low)} of ${counted(total.turns, "turn")}`),
    tile("Causes", number(causes), `behind ${counted(passing(report.turns, "property", "day").length, "explained turn")}`),
    tile("Unmeasured turns", number(total.unmeasured), `${percent(unmeasuredShare)} of all turns`),
  );
}

function showTrends() {
  const figure = (title, draw) => el("figure.card", el("figcaption", title), draw(title));
  if (hasTrend) {
    const upToBest = (values) => [Math.floor(2 * Math.min(10, ...values) - 0.1) / 2, 10];
    const grade = { format: oneDecimal, tick: oneDecimal, range: upToBest };
    const share = { format: percent, tick: (value) => `${value}%`, range: fromZero };
    fill(
      byId("trends"),
      figure("Average grade by day", (title) => trendChart(title, trendLines("average"), grade)),
      figure(`Share of turns below ${report.lowGrade}`, (title) => trendChart(title, trendLines("lowShare"), share)),
    );
  } else {
    // One day has no trend to show, so the space goes to how the low turns are spread.
    const turns = passing(report.turns, "property", "cause", "day");
    const [grades, numbers] = [turns.map((turn) => turn.grade), turns.map((turn) => turn.number)];
    const lastNumber = Math.min(2000, numbers.reduce((most, next) => Math.max(most, next), 8));
    fill(
      byId("trends"),
      turns.length > 0 && [
        figure("Low turns by grade", (title) => histogram(title, grades, report.lowGrade - 1)),
        figure("Low turns by place in the conversation", (title) => histogram(title, numbers, lastNumber)),
      ],
    );
  }
  drawWaitingCharts();
}

function trendLines(figure) {
  const tallies = passing(report.tallies, "property");
  const byProperty = [...groupBy(tallies, (tally) => tally.property)].sort(([a], [b]) => a - b);
  if (!byProperty.length || (byProperty.length > 1 && report.properties.length > MOST_LINES)) {
    return [{ label: "All properties", colour: "series-0", values: daily(tallies, figure) }];
  }
  return byProperty.map(([index, own]) => ({
    label: report.properties[index].ticker,
    colour: propertyColour(index),
    values: daily(own, figure),
  }));
}

function showProperties() {
  const byProperty = groupBy(report.tallies, (tally) => tally.property);
  const rows = report.properties.map((named, property) => {
    const tallies = byProperty.get(property) ?? [];
    return { ...named, property, tallies, total: pooled(passing(tallies, "day")) };
  });
  const worstFirst = passing(rows, "property").sort((a, b) => (b.total.lowShare ?? -1) - (a.total.lowShare ?? -1));
  const trendHeadings = hasTrend ? [`Change on ${shortDay(focusDay())}`, "Grade trend"] : [];
  fill(
    byId("properties-head"),
    headingRow(["Property", "Average", `Below ${report.lowGrade}`, "Measured", "Unmeasured", ...trendHeadings]),
  );
  paged("properties", worstFirst, 10, propertyRow, "No turn has been measured.");
}

function propertyRow({ ticker, name, property, tallies, total }) {
  const choose = () => setFilter({ property }, "property");
  const trend = () => sparkline(`Average grade of ${ticker} by day`, daily(tallies, "average"), propertyColour(property));
  const cells = [
    [linkButton(ticker, choose), name && el("span.quiet", ` ${name}`)],
    oneDecimal(total.average),
    percent(total.lowShare),
    number(total.turns),
    number(total.unmeasured),
    ...(hasTrend ? [change(deltaOnFocusDay(tallies)), trend()] : []),
  ];
  return el("tr", cells.map((cell) => el("td", cell)));
}
