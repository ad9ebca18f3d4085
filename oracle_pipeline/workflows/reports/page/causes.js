// Why: the ranked causes, what would settle the undetermined turns, and how often people agreed.

const showTurnsOf = (cause) => setFilter({ cause: cause.index }, "turns-title");

function pullRequestLink({ url }) {
  const label = `Pull request${url?.match(/\/(\d+)$/)?.[0].replace("/", " #") ?? ""}`;
  return /^https?:\/\//.test(url ?? "") && el("a", { href: url, rel: "noreferrer" }, label);
}

function showCauses() {
  const ranked = rankedCauses(passing(report.turns, "property", "cause", "day"));
  const onAnyDay = groupBy(passing(report.turns, "property", "cause"), (turn) => turn.cause);
  const build = (cause, at) => causeItem(cause, at + 1, onAnyDay.get(cause.index), ranked[0].turns.length);
  paged("causes", ranked, 8, build, "No cause to show.");
}

/** The fix that the morning message names, unless the filters leave out all of its turns. */
function showReviewFirst(turns) {
  const among = (some) => rankedCauses(some).find((cause) => cause.reviewFirst);
  const day = focusDay();
  const latest = among(turns.filter((turn) => turn.day === day));
  const first = latest ?? among(turns);
  if (!first) return fill(byId("first"));
  const size = `${counted(first.turns.length, "turn")} and ${counted(first.lost, "point")} lost`;
  fill(
    byId("first"),
    el(
      "p.card.first",
      el("b.accent", "Review first: "),
      linkButton(first.title, () => showTurnsOf(first)),
      el("span.tags.quiet", el("span", latest ? `${size} on ${shortDay(day)}` : size), fixNotes(first)),
    ),
  );
}

function fixNotes(cause) {
  const where = pullRequestLink(cause) || (cause.branch && el("code", cause.branch));
  return [cause.note && el("span", cause.note), where];
}

function causeItem(cause, rank, turnsOnAnyDay, mostTurns) {
  const tickers = [...groupBy(cause.turns, (turn) => turn.property).keys()].map((at) => report.properties[at].ticker).sort();
  const properties = tickers.length > 4 ? `${tickers.length} properties` : tickers.join(", ");
  const count = (value, unit) => el("div.count", el("b", number(value)), el("span.quiet", unit));
  return el(
    `li.cause${hasTrend ? "" : ".undated"}`,
    el("span.rank", rank),
    el(
      "div.about",
      linkButton(cause.title, () => showTurnsOf(cause)),
      el(
        "div.tags.quiet",
        cause.buckets.map((bucket) => pill(bucket, BUCKET_TONES[bucket])),
        cause.target && el("span", capitalised(cause.target)),
        report.properties.length > 1 && el("span", properties),
      ),
      el(
        "div.tags.quiet",
        cause.status && el(`b.${STATUS_TONES[cause.status] ?? "neutral"}`, capitalised(cause.status)),
        fixNotes(cause),
      ),
    ),
    count(cause.turns.length, cause.turns.length === 1 ? "turn" : "turns"),
    count(cause.lost, "points lost"),
    hasTrend ? causeChart(turnsOnAnyDay, cause.mergedAt) : meter(cause.turns.length / mostTurns),
  );
}

const meter = (share) => el("div.meter", el("div", { style: `width: ${100 * share}%` }));

function showSettling(turns) {
  const groups = [...groupBy(turns.filter((turn) => turn.settledBy), (turn) => turn.settledBy)];
  const rows = groups.sort(([, a], [, b]) => b.length - a.length).map(([what, own]) => [capitalised(what), number(own.length)]);
  fill(byId("settle"), rows.length ? table(["What is needed", "Turns"], rows) : el("p.empty", "No turn here is undetermined."));
}

function showAgreement(turns) {
  const groups = [...groupBy(turns.filter((turn) => turn.right != null), (turn) => turn.row)];
  const rows = groups
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([row, own]) => {
      const right = own.filter((turn) => turn.right).length;
      const share = `${Math.round((100 * right) / own.length)}%`;
      return [[el("b", row), ` ${report.rows[row] ?? ""}`], number(right), number(own.length - right), share];
    });
  const none = el("p.empty", "No marks yet. Say whether a cause is right with ", el("code", "oracle mark"), ".");
  fill(byId("agreement"), rows.length ? el("div.scroll", table(["Row", "Right", "Wrong", "Agreed"], rows)) : none);
}
