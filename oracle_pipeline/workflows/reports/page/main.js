// The filters' menus, and drawing the page for a view.

function propertyChoices() {
  return [...values.property].map(([key, at]) => {
    const { ticker, name } = report.properties[at];
    return [key, name ? `${ticker}: ${name}` : ticker];
  });
}

/** The count comes first, since a long title is cut short. */
function causeChoices() {
  const causes = everyCause(passing(report.turns, "property", "day"));
  return causes.map(({ signature, title, turns }) => [signature, `${number(turns.length)} · ${title}`]);
}

const dayChoices = () => [...values.day].reverse().map(([key, day]) => [key, key + (day === report.openDay ? " (still open)" : "")]);

const MENUS = {
  property: ["All properties", propertyChoices],
  cause: ["All causes", causeChoices],
  day: ["All days", dayChoices],
};

function show(absent = []) {
  for (const [name, [all, choices]] of Object.entries(MENUS)) {
    fill(byId(name), [["", all], ...choices()].map(([value, label]) => el("option", { value }, label)));
    byId(name).value = keyOf(name) ?? "";
  }
  byId("clear").setAttribute("aria-disabled", Object.values(filter).every((value) => value == null));
  const cut = report.since != null && el("p", `It leaves out the days before ${isoDay(report.since)}.`);
  fill(byId("absent"), absent.length > 0 && el("div.card.absent", absent.map((sentence) => el("p", sentence)), cut));
  const turns = passing(report.turns, "property", "cause", "day");
  for (const section of sections) section(turns);
}

/** `focusId` names where the keyboard goes next, since the control that was used may be redrawn. */
function setFilter(changes, focusId, isStep = true) {
  const isChange = Object.keys(changes).some((name) => filter[name] !== changes[name]);
  if (isChange) {
    Object.assign(filter, changes);
    openTurns.clear();
    lengths.clear();
  }
  writeAddress(isChange && isStep);
  show();
  if (focusId) byId(focusId).focus();
  if (focusId?.endsWith("-title")) byId(focusId).scrollIntoView();
}

// A closed menu changes at each arrow key or letter. One run of those is one step for Back.
const keyRun = { isOn: false, hasStep: false };
const endKeyRun = () => Object.assign(keyRun, { isOn: false, hasStep: false });

function wireMenu(name) {
  const menu = byId(name);
  menu.onkeydown = () => (keyRun.isOn = true);
  menu.onblur = menu.onpointerdown = endKeyRun;
  menu.onchange = () => {
    setFilter({ [name]: values[name].get(menu.value) ?? null }, null, !keyRun.hasStep);
    keyRun.hasStep = keyRun.isOn;
  };
}

function showAddressed() {
  endKeyRun();
  const absent = readAddress();
  show(absent);
  // The browser restores the scroll of a view that it has shown before. A new link goes to what it names.
  if (history.state) return;
  history.replaceState("visited", "");
  if (absent.length) scrollTo(0, 0);
  else if (openTurns.size) goToTurn([...openTurns].at(-1));
}

function showHeader() {
  const span = hasTrend ? `${isoDay(days[0])} to ${isoDay(days.at(-1))}` : days.map(isoDay)[0];
  const since = report.since != null && !days.length && `Since ${isoDay(report.since)}`;
  byId("subtitle").textContent = present([span, since, report.source]).join(" · ");
  const open = days.includes(report.openDay) ? ` ${shortDay(report.openDay)} is still open.` : "";
  byId("day-starts").textContent = days.length ? `Each day starts at ${report.dayStarts}.${open}` : "";
}

Object.keys(MENUS).forEach(wireMenu);
byId("clear").onclick = () => setFilter({ property: null, cause: null, day: null });
addEventListener("popstate", showAddressed);
showHeader();
showAddressed();
