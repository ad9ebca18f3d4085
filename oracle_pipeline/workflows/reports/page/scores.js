// For each outside score, how many of the calls that it failed have a cause.

const SCORE_COUNTS = ["calls", "failed", "explained", "untraced", "undirected"];

function showScores() {
  byId("scores-section").hidden = !report.scoreTotals.length;
  const items = passing(filter.day == null ? report.scoreTotals : report.scores, "property", "day");
  const rows = [...groupBy(items, (item) => item.name)]
    .map(([name, own]) => ({ name, ...Object.fromEntries(SCORE_COUNTS.map((key) => [key, sum(own, (item) => item[key])])) }))
    .sort((a, b) => b.failed - a.failed || inTextOrder(a.name, b.name));
  fill(byId("scores-head"), headingRow(["Score", "Failed calls explained", "No cause found", "Not looked into", "Calls scored"]));
  paged("scores", rows, 10, scoreRow, "No score was given here.");
}

function scoreRow({ name, calls, failed, explained, untraced, undirected }) {
  const advice = `No direction on ${counted(undirected, "call")}: say when it fails, under scores in the catalog.`;
  return el(
    "tr",
    el("td", el("code", name), undirected > 0 && el("div.quiet.warn", advice)),
    el("td", failed ? el("b", `${number(explained)} of ${number(failed)}`) : el("span.quiet", "none failed")),
    [failed - explained - untraced, untraced, calls].map((value) => el("td", number(value))),
  );
}

sections.push(showScores);
