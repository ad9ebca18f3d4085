// Building the page. Text only ever becomes text nodes, so nothing in the data can be markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat().filter((child) => child instanceof Node || child || child === 0);

/** `el("p.quiet", "text")`, with attributes and `on...` handlers in an optional object after the name. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith("on")) node[key] = value;
      else node.setAttribute(key, value);
    }
  }
  fill(node, children);
  return node;
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of present(children.flat())) node.append(child);
}

function table(headings, rows) {
  const body = rows.map((cells) => el("tr", cells.map((cell) => el("td", cell))));
  return el("table", el("thead", headingRow(headings)), el("tbody", body));
}

const headingRow = (headings) => el("tr", present(headings).map((text) => el("th", { scope: "col" }, text)));
const linkButton = (text, onclick) => el("button.link", { type: "button", onclick }, text);

/** Each draws its part of the page, and is given the low turns that pass the filters. */
const sections = [];

/** Builds only the items in view, which is what keeps ten thousand turns quick. */
function paged(id, items, pageSize, build, whenEmpty, atLeast = 0) {
  const [list, foot] = [byId(id), byId(`${id}-more`)];
  const growTo = (size) => {
    for (let at = list.childElementCount; at < Math.min(size, items.length); at++) list.append(build(items[at], at));
    const left = items.length - list.childElementCount;
    fill(foot, left > 0 && el("button.more", { type: "button", onclick: showMore }, `Show more (${number(left)} left)`));
    drawWaitingCharts();
  };
  const showMore = () => {
    const start = list.childElementCount;
    growTo(start + pageSize * 4);
    lengths.set(id, list.childElementCount);
    writeAddress();
    const next = list.children[start];
    (next.querySelector("summary, button") ?? Object.assign(next, { tabIndex: -1 })).focus();
  };
  fill(list);
  growTo(Math.max(pageSize, atLeast, lengths.get(id) ?? 0));
  if (!items.length) fill(foot, el("p.empty", whenEmpty));
}

const MISSING = "—";
const DAY_FORMAT = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${plural(count, noun)}`;
const oneDecimal = (value) => (value == null ? MISSING : value.toFixed(1));
const percent = (value) => (value == null ? MISSING : value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`);
const plural = (count, noun) => `${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A day is a count of days since 1970, or null where a file gives no date.
const dateOf = (day) => new Date(day * 86400000);
const isoDay = (day) => dateOf(day).toISOString().slice(0, 10);
const shortDay = (day) => (daysSpanned > 365 ? isoDay(day) : DAY_FORMAT.format(dateOf(day)));

const BUCKET_TONES = { "prompt gap": "accent", "missing tool": "warn", "grader gap": "good", policy: "bad" };
const STATUS_TONES = { verified: "good", merged: "accent", regressed: "bad", proposed: "warn" };
const pill = (text, tone) => el(`span.pill.${tone ?? "neutral"}`, text);

function gradeBadge(grade) {
  const tone = grade == null ? "neutral" : grade >= report.lowGrade ? "good" : grade > 5 ? "warn" : "bad";
  return el(`span.grade.${tone}`, { title: grade == null ? "Unmeasured" : `Grade ${grade}` }, grade ?? MISSING);
}

function change(delta) {
  if (delta == null) return MISSING;
  const tone = delta > 0 ? "good" : delta < 0 ? "bad" : "neutral";
  return el(`span.${tone}`, `${delta < 0 ? "−" : "+"}${Math.abs(delta).toFixed(1)}`);
}

const count = (value, unit) => el("div.count", el("b", value), el("span.quiet", unit));
const meter = (share) => el("div.meter", el("div", { style: `width: ${100 * share}%` }));
