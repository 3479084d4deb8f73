// A dot for each rule, and the most frequent items.

const COLOURS = { accent: "#17608f", fall: "#b92d55", bar: "#7fb2d6", soft: "#566474", grid: "#e8edf2" };
const LIFT_SCALE = [[0, "#f3c869"], [0.35, "#ea7d3c"], [0.7, "#b92d55"], [1, "#43125c"]];
const TOOLTIP_WIDTH = 36;
const SCATTER_CELLS = 90;
const PRINTED_WIDTH = 320; // two to a sheet's width

/** Draw a chart, or say why it is empty. A click hands `onClick` the point's `customdata`. */
function plot(id, traces, layout, onClick) {
  const chart = $(id);
  const first = !chart.data;
  const hidden = { visible: false };
  const nothing = {
    height: layout.height,
    xaxis: hidden,
    yaxis: hidden,
    annotations: [{ text: "Nothing passes the filters.", showarrow: false }],
  };
  const empty = !traces.some((trace) => trace.x.length);
  Plotly.react(
    chart,
    empty ? [] : traces,
    {
      font: { family: "system-ui, sans-serif", size: 12, color: COLOURS.soft },
      margin: { l: 0, r: 0, t: 8, b: 0 },
      hovermode: "closest",
      hoverlabel: { bgcolor: "white", align: "left", font: { color: "#1c2733" } },
      showlegend: false,
      dragmode: false, // so that a finger on a chart scrolls the page
      width: document.body.matches(".printing") ? PRINTED_WIDTH : undefined,
      ...(empty ? nothing : layout),
    },
    { displayModeBar: false, responsive: true },
  );
  chart.style.height = `${layout.height}px`;
  if (!first || !onClick) return;
  chart.on("plotly_click", ({ points }) => onClick(points[0].customdata));
  // Plotly acts as the finger lifts. The browser's own click would come later, and land on
  // whatever has scrolled under the finger by then.
  chart.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
}

/** Of the rules, which come best first, one for each cell of a grid about as fine as the dots. */
function distinctDots(rules, x, y) {
  const cell = (value) => {
    const least = rules.reduce((low, rule) => Math.min(low, value(rule)), Infinity);
    const span = rules.reduce((high, rule) => Math.max(high, value(rule) - least), 0) || 1;
    return (rule) => Math.round(((value(rule) - least) / span) * SCATTER_CELLS);
  };
  const [column, row] = [cell(x), cell(y)];
  const rising = [...rules].reverse();
  const best = new Set(new Map(rising.map((rule) => [`${column(rule)} ${row(rule)}`, rule])).values());
  return rising.filter((rule) => best.has(rule));
}

/** An axis of shares, in percent: on a log scale if they are supports that lie far apart. */
function shareAxis({ title, stem, of }, rules) {
  const least = rules.reduce((low, rule) => Math.min(low, of(rule)), Infinity);
  const most = rules.reduce((high, rule) => Math.max(high, of(rule)), 0);
  const log = stem === "support" && least > 0 && most > 8 * least;
  const steps = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100].flatMap((power) => [power, 3 * power]);
  const layout = {
    title: { text: title, standoff: 6 },
    ticksuffix: "%",
    gridcolor: COLOURS.grid,
    zeroline: false,
    automargin: true,
    ...(log
      ? { type: "log", tickvals: steps, ticktext: steps.map((step) => `${threeDigits(step)}%`) }
      : { type: "linear", nticks: 6 }),
    // Around a single value Plotly would count on to 101%.
    ...(least === most && { tickvals: [100 * least], tickformat: ".3~r" }),
  };
  return { layout, least, most, position: log ? (rule) => Math.log(of(rule)) : of };
}

/** Lift is a ratio with a long tail, so colour follows its logarithm. The dots come rising. */
function liftColours({ title, of }, dots) {
  const [least, most] = [dots[0], dots.at(-1)].map((rule) => of(rule ?? {}));
  const ticks = [...new Set([0.05, 0.35, 0.65, 0.95].map((step) => least * (most / least) ** step))];
  return {
    color: dots.map((rule) => Math.log(of(rule))),
    colorscale: LIFT_SCALE,
    colorbar: {
      title: { text: title.replace(" ", "<br>") },
      thickness: 10,
      outlinewidth: 0,
      xpad: 4,
      ypad: 14,
      tickvals: ticks.map(Math.log),
      ticktext: ticks.map(threeDigits),
    },
  };
}

function drawScatter({ table, rules }, onRule) {
  const [x, y, colour] = ["x", "y", "colour"].map((role) => table.columns.get(table.chart[role]));
  const paired = x.stem === y.stem;
  $("#scatter-title").textContent = table.chart.title;
  $("#scatter-hint").textContent =
    `Each dot is a ${table.noun}` +
    (paired ? "; on the line, nothing changed." : "; of overlapping ones, that with the highest lift.");

  const placed = sorted(table, rules, colour).filter((rule) => !Number.isNaN(x.of(rule) + y.of(rule)));
  const axes = [x, y].map((column) => shareAxis(column, placed));
  if (axes[0].layout.type !== axes[1].layout.type && paired) {
    // The line of no change is straight only if both scales are alike.
    [x, y].forEach((column, i) => (axes[i] = shareAxis({ ...column, stem: "" }, placed)));
  }
  const dots = distinctDots(placed, axes[0].position, axes[1].position);
  const trace = {
    type: "scatter",
    mode: "markers",
    x: dots.map((rule) => 100 * x.of(rule)),
    y: dots.map((rule) => 100 * y.of(rule)),
    customdata: dots.map((rule) => rule.row),
    hovertext: dots.map((rule) => chartText(table.sentence(rule), TOOLTIP_WIDTH)),
    hoverinfo: "text",
    marker: {
      size: dots.length > 300 ? 6 : 9,
      opacity: 0.85,
      ...(colour
        ? liftColours(colour, dots)
        : { color: dots.map((rule) => (rule.change > 0 ? COLOURS.accent : COLOURS.fall)) }),
    },
  };
  const ends = dots.length ? [100 * axes[0].least, 100 * axes[0].most] : [];
  const line = { color: COLOURS.soft, width: 1, dash: "dot" };
  const unchanged = { type: "scatter", mode: "lines", x: ends, y: ends, line, hoverinfo: "skip" };
  const layout = { height: 290, xaxis: axes[0].layout, yaxis: axes[1].layout };
  plot("#scatter", paired ? [trace, unchanged] : [trace], layout, onRule);
}

/** The baskets that hold each item, in one segment or in all. */
function itemCounts(segment) {
  if (segment === undefined) return DATA.itemTotals.entries();
  return DATA.itemCounts.filter((row) => row[0] === segment).map((row) => row.slice(1));
}

function drawItems({ rules = [], segment, picked, narrowed }, onItem) {
  const inRules = new Set(rules.flatMap((rule) => rule.items));
  const top = [...itemCounts(segment)]
    .filter(([item]) => !narrowed || inRules.has(item))
    .sort((a, b) => b[1] - a[1])
    .slice(0, DATA.itemsInChart);
  const summed = segmented && segment === undefined;
  $("#items-hint").textContent =
    `Baskets with each item${narrowed ? " of the filtered rules" : ""}` +
    `${summed ? ", summed over the segments where it is frequent" : ""}.`;

  const positions = top.map((_, position) => position);
  const trace = {
    type: "bar",
    orientation: "h",
    x: top.map(([, count]) => count),
    y: positions,
    text: top.map(([, count]) => whole(count)),
    textposition: "auto",
    textangle: 0,
    customdata: top.map(([item]) => item),
    hovertext: top.map(([item]) => chartText(label(item), TOOLTIP_WIDTH)),
    hoverinfo: "text",
    marker: { color: top.map(([item]) => (item === picked ? COLOURS.accent : COLOURS.bar)) },
  };
  const yaxis = {
    tickvals: positions,
    ticktext: top.map(([item]) => chartText(label(item), 22, 2)),
    ticklabelstandoff: 6,
    tickfont: { size: 11 },
    autorange: "reversed",
    automargin: true,
    zeroline: false,
  };
  const height = 30 + 31 * Math.max(top.length, 1);
  plot("#items", [trace], { height, xaxis: { visible: false }, yaxis }, onItem);
}
