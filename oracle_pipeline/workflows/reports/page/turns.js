// Each low turn: its explanation, the rows that were tried, and the skeleton of its conversation.

// Lines, rows and steps repeat across turns, so the data holds each once and turns point at them.
const shared = (indexes) => indexes.map((at) => report.shared[at]);

function showTurns(turns) {
  const unexplained = pooled(passing(report.tallies, "property", "day")).low - turns.length;
  const note =
    filter.cause == null && unexplained > 0
      ? ` ${counted(unexplained, "more low turn")} without an explanation: still waiting, or too old when stored.`
      : "";
  byId("turns-count").textContent = `${counted(turns.length, "explained turn")}${hasTrend ? ", newest first" : ""}.${note}`;
  paged("turns", turns, 15, turnItem, "No low turn to show.");
}

function turnItem(turn) {
  const ontoggle = ({ target }) => {
    if (target.childElementCount > 1) return;
    target.append(turnDetail(turn));
    const chosen = target.querySelector(".skeleton .chosen");
    if (chosen) chosen.parentNode.scrollTop = chosen.offsetTop - chosen.parentNode.clientHeight / 2;
  };
  const when = [report.properties.length > 1 && report.properties[turn.property].ticker, turn.day != null && shortDay(turn.day)];
  return el(
    "details",
    { ontoggle },
    el(
      "summary",
      gradeBadge(turn.grade),
      el("span", report.causes[turn.cause].title),
      el("span.id.quiet", el("code", report.calls[turn.call].id), turn.number && `turn ${turn.number}`),
      el("span.when.quiet", present(when).join(" · ")),
    ),
  );
}

function turnDetail(turn) {
  const call = report.calls[turn.call];
  const steps = shared(call.steps).map((step) => stepItem(step, turn));
  return el(
    "div.detail",
    el(
      "div",
      el("h3", "Explanation"),
      el("div.explanation", shared(turn.lines).map(explanationLine)),
      turn.right != null && markNote(turn),
      el("p.quiet", "Turn ", el("code", turn.key), ", cause ", el("code", report.causes[turn.cause].signature)),
    ),
    el(
      "div",
      el("h3", "Conversation"),
      call.location && el("p.quiet", "Read from ", el("code", call.location)),
      steps.length
        ? el("ol.skeleton", { tabindex: 0, "aria-label": "The conversation's steps" }, steps)
        : el("p.quiet", "The conversation is not stored, or could not be read."),
    ),
    el("div.wide", el("h3", "Rows tried, in order"), el("ol.tried", shared(turn.tried).map(triedItem))),
  );
}

function markNote({ right, shouldBe }) {
  if (right) return el("p.good", "Marked right.");
  return el("p.bad", "Marked wrong.", shouldBe && ` It should be: ${shouldBe}.`);
}

/** Slack's bold, which only the first line may have. */
function explanationLine(line, at) {
  const [, bold, rest] = (at === 0 && line.match(/^\*([^*]+)\*(.*)$/)) || [];
  return bold ? el("p", el("b", bold), rest) : el("p", line);
}

function triedItem([row, matched, fact]) {
  return el(
    `li${matched ? ".chosen" : ""}`,
    el("span", row),
    el("span.name", report.rows[row]),
    el("span", matched ? "Yes" : "No"),
    el("span.fact", fact),
  );
}

function stepItem([kind, name, outcome, number, grade], turn) {
  if (kind === "caller") return el("li.caller", el("span", "Caller speaks"));
  if (kind === "handoff") return el("li.handoff", el("span", `Hand-off to ${name ?? "another agent"}`));
  if (kind === "tool") return el("li.tool", el("code", name), el(`span.quiet${outcome === "ok" ? "" : ".warn"}`, outcome));
  const said = el("span", el("b", `Turn ${number}`), ` ${name ?? "unknown speaker"}`, outcome && ` (${outcome})`);
  return el(`li${number === turn.number ? ".chosen" : ""}`, said, gradeBadge(grade));
}
