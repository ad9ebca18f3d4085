// For each outside score, how many of the calls that it failed have a cause.

function showScores() {
  byId("scores-section").hidden = !report.scores.length;
  const rows = [...groupBy(passing(report.scores, "property", "day"), (score) => score.name)]
    .map(([name, own]) => ({ name, total: (figure) => sum(own, (score) => score[figure]) }))
    .sort((a, b) => b.total("failed") - a.total("failed") || inTextOrder(a.name, b.name))
    .map(({ name, total }) => [
      [el("code", name), total("undirected") > 0 && el("span.quiet.warn", " no direction in the catalog")],
      ...["calls", "failed", "explained", "untraced"].map((figure) => number(total(figure))),
    ]);
  const headings = ["Score", "Calls", "Failed", "Explained", "Not looked into"];
  const scrolls = { tabindex: 0, role: "group", "aria-labelledby": "scores-title" };
  fill(byId("scores"), rows.length ? el("div.scroll", scrolls, table(headings, rows)) : el("p.empty", "None passes the filters."));
}

sections.push(showScores);
