// The filters, which also live in the address, so that a view can be bookmarked and Back undoes a choice.

const choices = {
  property: report.properties.map(({ id, ticker, name }, value) => ({
    value,
    key: id ?? "unassigned",
    label: name ? `${ticker}: ${name}` : ticker,
  })),
  cause: rankedCauses(report.turns).map(({ index, signature, title, turns }) => ({
    value: index,
    key: signature,
    label: `${title} (${number(turns.length)})`,
  })),
  day: [...days].reverse().map((day) => ({
    value: day,
    key: isoDay(day),
    label: isoDay(day) + (day === report.openDay ? " (still open)" : ""),
  })),
};
const ALL = { property: "All properties", cause: "All causes", day: "All days" };

const chosen = (name) => choices[name].find((choice) => choice.value === filter[name]);
const valueOf = (name, key) => choices[name].find((choice) => choice.key === key)?.value ?? null;

function show() {
  for (const name in filter) byId(name).value = chosen(name)?.key ?? "";
  byId("clear").setAttribute("aria-disabled", Object.values(filter).every((value) => value == null));
  const turns = passing(report.turns, "property", "cause", "day");
  showTiles();
  showReviewFirst(turns);
  showTrends();
  showCauses();
  showProperties();
  showSettling(turns);
  showAgreement(turns);
  showTurns(turns);
}

/** `focusId` names where the keyboard goes next, since the control that was used may be redrawn. */
function setFilter(changes, focusId) {
  Object.assign(filter, changes);
  const pairs = Object.keys(filter).filter(chosen).map((name) => [name, chosen(name).key]);
  history.pushState(null, "", `#${new URLSearchParams(pairs)}`);
  show();
  if (focusId) byId(focusId).focus();
  if (focusId === "turns-title") byId(focusId).scrollIntoView();
}

function showAddressed() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const name in filter) filter[name] = valueOf(name, address.get(name));
  show();
}

function subtitle() {
  const span = hasTrend ? `${isoDay(days[0])} to ${isoDay(days.at(-1))}` : days.map(isoDay)[0];
  return present([span, report.source]).join(" · ");
}

for (const name in filter) {
  const options = choices[name].map(({ key, label }) => el("option", { value: key }, label));
  fill(byId(name), el("option", { value: "" }, ALL[name]), options);
  byId(name).onchange = ({ target }) => setFilter({ [name]: valueOf(name, target.value) });
}
byId("clear").onclick = () => setFilter({ property: null, cause: null, day: null });
byId("subtitle").textContent = subtitle();
addEventListener("popstate", showAddressed);
showAddressed();
