// Charts, drawn by Plotly. Each fills its container, and follows the colour scheme.

const charts = new Map(); // by container: a function from a width to that chart's traces and layout
const waitingCharts = new Set();
let nextDrawing;

// Plotly is slow to start, so it is run only once the rest of the page can be read.
const painted = new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const libraryStarted = painted.then(() => document.body.append(el("script", byId("library").textContent)));

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// Plotly reads tags in a name.
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function redraw(containers) {
  for (const container of containers) waitingCharts.add(container);
  drawWaitingCharts();
}

const resizer = new ResizeObserver((entries) =>
  redraw(entries.map(({ target }) => target).filter((target) => target.layout?.width !== target.clientWidth)),
);
matchMedia("(prefers-color-scheme: dark)").onchange = () => redraw(charts.keys());

/** The container has no width until it is in the page, so drawing waits for `drawWaitingCharts`. */
function chart(label, height, describe) {
  const container = el("div.chart", { role: "img", "aria-label": label, style: `height: ${height}px` });
  charts.set(container, describe);
  waitingCharts.add(container);
  resizer.observe(container);
  return container;
}

/** One chart at a time, so that the page answers while a long list is being drawn. */
async function drawWaitingCharts() {
  await libraryStarted;
  clearTimeout(nextDrawing);
  nextDrawing = setTimeout(() => {
    for (const container of charts.keys()) if (!container.isConnected) discard(container);
    const [next] = waitingCharts;
    if (!waitingCharts.delete(next)) return;
    drawWaitingCharts();
    if (next.clientWidth) draw(next);
  });
}

function discard(container) {
  resizer.unobserve(container);
  Plotly.purge(container);
  charts.delete(container);
  waitingCharts.delete(container);
}

function draw(container) {
  const { clientWidth: width, clientHeight: height } = container;
  const { traces, ...layout } = charts.get(container)(width);
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("quiet") };
  const plain = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false, dragmode: false };
  const config = { displayModeBar: false, showTips: false, staticPlot: !layout.hovermode };
  Plotly.react(container, traces, { width, height, font, ...plain, ...layout }, config);
}

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((step) => [step, 2 * step, 5 * step]);
const FINE_STEPS = [0.1, 0.2, 0.5, ...WHOLE_STEPS];
const MOST_GRID_LINES = 4;

const highest = (values) => values.reduce((most, value) => Math.max(most, value ?? 0), 0);
const fromZero = (values) => [0, (highest(values) || 1) * 1.12];
// A line along the very edge would be cut in half.
const padded = ([low, high]) => [low - (high - low) / 50, high + (high - low) / 50];

function around(xs) {
  const margin = Math.max(0.5, (xs.at(-1) - xs[0]) / 100);
  return [xs[0] - margin, xs.at(-1) + margin];
}

/** Round numbers within the range, about `most` of them at most. */
function roundTicks([low, high], most, steps = WHOLE_STEPS) {
  const step = steps.find((size) => (high - low) / size <= most) ?? steps.at(-1);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, at) => Number(((first + at) * step).toFixed(1)));
}

function axis(range, ticks, format, more) {
  const labels = { tickvals: ticks, ticktext: ticks.map(format), tickangle: 0, ticklabelstandoff: 4 };
  return { type: "linear", range, fixedrange: true, zeroline: false, gridcolor: colour("line"), ...labels, ...more };
}

function xAxis(xs, format, width, labelWidth) {
  return axis(around(xs), roundTicks(around(xs), Math.max(1, width / labelWidth)), format, { showgrid: false });
}

function bars(x, y, plotWidth, widest) {
  const pixel = (x.at(-1) - x[0] + 1) / plotWidth;
  // Over a year, a day is too thin to see.
  const width = Math.max(1.5 * pixel, Math.min(0.68, widest * pixel));
  return { type: "bar", x, y, width, marker: { color: colour("series-0"), cornerradius: 2, line: { width: 0 } } };
}

function line(y, colourName, width, pointSize) {
  const color = colour(colourName);
  const marker = { color, size: days.length > 45 ? 3 : pointSize };
  return { type: "scatter", mode: "lines+markers", x: everyDay, y, cliponaxis: false, line: { color, width }, marker };
}

function chosenDayShade() {
  if (filter.day == null) return [];
  const [x0, x1] = around([filter.day]);
  const look = { fillcolor: colour("line"), line: { width: 0 }, layer: "below" };
  return [{ type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, ...look }];
}

/** `moment` is a day and the fraction of it that had passed. A day's bar is centred on its number. */
function mergeMark(moment, xs) {
  const [x, color] = [moment - 0.5, colour("good")];
  const xanchor = x > (xs[0] + xs.at(-1)) / 2 ? "right" : "left";
  const text = `merged ${shortDay(moment)}`;
  return {
    shapes: [{ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1.35, line: { color, width: 1.5, dash: "3px,2px" } }],
    annotations: [{ text, x, xanchor, yref: "paper", y: 1, yanchor: "bottom", borderpad: 2, showarrow: false, font: { color } }],
  };
}

/** `lines` are `{label, colour, values}`, with a value for each of `everyDay`. */
function trendChart(label, lines, { format, tick, range }) {
  const span = range(lines.flatMap((one) => one.values).filter((value) => value != null));
  const trace = (one) => ({
    ...line(one.values, one.colour, 2, 6),
    name: asText(one.label),
    text: one.values.map(format),
    customdata: everyDay.map(shortDay),
    hovertemplate: "%{text} on %{customdata}",
  });
  return chart(label, 222, (width) => ({
    traces: lines.map(trace),
    margin: { t: 6, r: 12, b: 50, l: 42 },
    xaxis: { ...xAxis(everyDay, shortDay, width - 54, 9 * shortDay(days[0]).length), ...hoverGuide() },
    yaxis: axis(padded(span), roundTicks(span, MOST_GRID_LINES, FINE_STEPS), tick),
    shapes: chosenDayShade(),
    showlegend: true,
    legend: { orientation: "h", xref: "container", x: 0, yref: "container", y: 0, yanchor: "bottom", font: { size: 12 } },
    hovermode: "x unified",
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink"), size: 12 } },
  }));
}

// The title would be the day's number, so each line names the day itself.
const hoverGuide = () => ({ spikecolor: colour("quiet"), spikethickness: -1, unifiedhovertitle: { text: " " } });

function sparkline(label, values, colourName) {
  const describe = () => ({
    traces: [line(values, colourName, 1.5, 3)],
    margin: { t: 3, r: 0, b: 3, l: 0 },
    xaxis: { visible: false, range: around(everyDay) },
    yaxis: { visible: false },
  });
  return el("div.spark", chart(label, 28, describe));
}

/** A merge from before the first day is not marked, or the chart would show days that it has no counts for. */
function dailyBars(label, items, sizeOf, mergedAt) {
  if (items.length && items.every((item) => item.day == null)) return el("span.quiet.no-date", "No date");
  const merged = mergedAt != null && mergedAt >= everyDay[0];
  const byDay = groupBy(items, (item) => item.day);
  const xs = [...new Set([...everyDay, merged ? Math.floor(mergedAt) : everyDay[0]])].sort((a, b) => a - b);
  const counts = xs.map((day) => (byDay.has(day) ? sum(byDay.get(day), sizeOf) : null));
  const margin = { t: 16, r: 3 * shortDay(days[0]).length, b: 16, l: 30 };
  const small = { tickfont: { size: 10 }, ticklabelstandoff: 1 };
  return chart(`${label}${merged ? `; fix merged ${shortDay(mergedAt)}` : ""}`, 68, (width) => {
    const { shapes = [], annotations } = merged ? mergeMark(mergedAt, xs) : {};
    const baseline = { showgrid: false, showline: true, linecolor: colour("line") };
    return {
      traces: [bars(xs, counts, width - margin.l - margin.r, 18)],
      margin,
      xaxis: axis(around(xs), [xs[0], xs.at(-1)], shortDay, { ...small, ...baseline }),
      yaxis: axis(fromZero(counts), [highest(counts)], number, small),
      shapes: [...chosenDayShade(), ...shapes],
      annotations,
    };
  });
}

/** How many of `values` there are at each whole number from 1 to `last`. */
function histogram(label, values, last) {
  const xs = Array.from({ length: last }, (_, at) => at + 1);
  const groups = groupBy(values, (value) => value);
  const counts = xs.map((x) => groups.get(x)?.length ?? null);
  return chart(label, 180, (width) => ({
    traces: [bars(xs, counts, width - 54, 44)],
    margin: { t: 8, r: 8, b: 26, l: 46 },
    xaxis: xAxis(xs, String, width - 54, 28),
    yaxis: axis(padded(fromZero(counts)), roundTicks(fromZero(counts), MOST_GRID_LINES), number),
  }));
}
