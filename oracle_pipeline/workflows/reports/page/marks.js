// What people have said with `oracle mark`: how often they agreed, and what the Oracle missed.

function showAgreement(turns) {
  const groups = [...groupBy(turns.filter((turn) => turn.right != null), (turn) => turn.row)];
  const rows = groups
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([row, own]) => {
      const right = own.filter((turn) => turn.right).length;
      const share = `${Math.round((100 * right) / own.length)}%`;
      return [[el("b", row), ` ${report.rows[row] ?? ""}`], number(right), number(own.length - right), share];
    });
  const none = el("p.empty", "No turn here is marked. Say whether a cause is right with ", el("code", "oracle mark"), ".");
  fill(byId("agreement"), rows.length ? el("div.scroll", table(["Row", "Right", "Wrong", "Agreed"], rows)) : none);
}

/** A missed fault has no cause, so none passes that filter. */
function showMissed() {
  byId("missed-section").hidden = !report.missed.length;
  const build = ({ call, turn, shouldBe, property, day }) =>
    el(
      "li.tags.missed",
      el("code", call),
      el("span", turn ? `turn ${turn}` : "the whole call"),
      shouldBe && pill(shouldBe, BUCKET_TONES[shouldBe]),
      el("span.quiet", whereAndWhen({ property, day })),
    );
  const missed = passing(report.missed, "property", "cause", "day");
  byId("missed-count").textContent = counted(missed.length, "fault");
  paged("missed", missed, 5, build, "None passes the filters.");
}

sections.push(showAgreement, showMissed);
