// Each low turn: its explanation, the rows that were tried, and the skeleton of its conversation.

// Lines, rows and steps repeat across turns, so the data holds each once and turns point at them.
const shared = (indexes) => indexes.map((at) => report.shared[at]);

function showTurns(turns) {
  const graded = turns.filter((turn) => turn.grade != null);
  const unexplained = pooled(passing(report.tallies, "property", "day")).low - graded.length;
  const note =
    filter.cause == null && unexplained > 0
      ? ` ${counted(unexplained, "more low turn")} without an explanation: still waiting, or too old when stored.`
      : "";
  byId("turns-count").textContent = `${counted(turns.length, "explained turn")}${hasTrend ? ", newest day first" : ""}.${note}`;
  turnItems.clear();
  paged("turns", turns, 15, turnItem, "No low turn to show.", turns.findLastIndex((turn) => openTurns.has(turn)) + 1);
  for (const turn of openTurns) openItem(turn);
}

const turnItems = new Map();

function goToTurn(turn) {
  turnItems.get(turn).firstChild.focus();
  turnItems.get(turn).scrollIntoView();
}

/** The detail is built when it is first needed. */
function openItem(turn) {
  const item = turnItems.get(turn);
  item.open = true;
  if (item.childElementCount > 1) return;
  item.append(turnDetail(turn));
  const chosen = item.querySelector(".skeleton .chosen");
  if (chosen) chosen.parentNode.scrollTop = chosen.offsetTop - chosen.parentNode.clientHeight / 2;
}

function whereAndWhen({ property, day }) {
  return present([report.properties.length > 1 && report.properties[property].ticker, day != null && shortDay(day)]).join(" · ");
}

function turnItem(turn) {
  // Not on "toggle", which comes later, when the address may already have been copied or left.
  const onclick = (event) => {
    event.preventDefault();
    if (openTurns.delete(turn)) item.open = false;
    else {
      openTurns.add(turn);
      openItem(turn);
    }
    writeAddress();
  };
  const { id, location } = report.calls[turn.call];
  const item = el(
    "details",
    el(
      "summary",
      { onclick },
      gradeBadge(turn.grade),
      el("span", report.causes[turn.cause].title, turn.right === false && el("span.quiet.bad", " marked wrong")),
      el(
        "span.origin.quiet",
        el("span.id", el("code", id), turn.key === `${id}#call` ? "whole call" : turn.number && `turn ${turn.number}`),
        location && el("span.file", location.slice(location.lastIndexOf("/") + 1)),
      ),
      el("span.when.quiet", whereAndWhen(turn)),
    ),
  );
  turnItems.set(turn, item);
  return item;
}

function turnDetail(turn) {
  const call = report.calls[turn.call];
  const { signature, whyThisKind } = report.causes[turn.cause];
  const [heading, ...lines] = shared(turn.lines).map(explanationLine);
  const steps = shared(call.steps).map((step) => stepItem(step, turn));
  return el(
    "div.detail",
    el(
      "div",
      el("h3", "Explanation"),
      el("div.explanation", heading, whyThisKind && el("p.quiet", whyThisKind), lines),
      turn.right != null && markNote(turn),
      el("p.quiet", "Turn ", el("code", turn.key), ", cause ", el("code", signature)),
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

sections.push(showTurns);
