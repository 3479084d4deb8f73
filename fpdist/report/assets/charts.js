// Support against confidence, and the most frequent items.

const COLOURS = { accent: "#17608f", bar: "#7fb2d6", soft: "#566474", grid: "#e8edf2" };
const LIFT_SCALE = [[0, "#f3c869"], [0.35, "#ea7d3c"], [0.7, "#b92d55"], [1, "#43125c"]];
const TOOLTIP_WIDTH = 36;
const SCATTER_CELLS = 90;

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
      ...(empty ? nothing : layout),
    },
    { displayModeBar: false, responsive: true },
  );
  chart.style.height = `${layout.height}px`;
  if (first && onClick) chart.on("plotly_click", ({ points }) => onClick(points[0].customdata));
}

/** One rule, that of the highest lift, for each cell of a grid about as fine as the dots. */
function distinctDots(rules, x) {
  const cell = (value) => {
    const least = rules.reduce((low, rule) => Math.min(low, value(rule)), Infinity);
    const span = rules.reduce((high, rule) => Math.max(high, value(rule) - least), 0) || 1;
    return (rule) => Math.round(((value(rule) - least) / span) * SCATTER_CELLS);
  };
  const [column, row] = [cell(x), cell(CONFIDENCE.of)];
  const rising = sorted(rules, LIFT).reverse();
  const dots = new Map(rising.map((rule) => [`${column(rule)} ${row(rule)}`, rule]));
  return sorted(dots.values(), LIFT).reverse();
}

/** Values between the least and the most, evenly apart on a log scale. */
function logTicks(least, most) {
  const ticks = [0.05, 0.35, 0.65, 0.95].map((step) => least * (most / least) ** step);
  return [...new Set(ticks)];
}

function drawScatter({ rules }, onRule) {
  const dots = distinctDots(rules, (rule) => Math.log(rule.support));
  const supports = dots.map(SUPPORT.of);
  const wide = Math.max(...supports) > 8 * Math.min(...supports);
  // Lift is a ratio with a long tail, so colour follows its logarithm.
  const lifts = logTicks(dots[0]?.lift, dots.at(-1)?.lift);
  const trace = {
    type: "scatter",
    mode: "markers",
    x: supports.map((support) => 100 * support),
    y: dots.map((rule) => 100 * rule.confidence),
    customdata: dots.map((rule) => rule.row),
    hovertext: dots.map((rule) => chartText(sentence(rule), TOOLTIP_WIDTH)),
    hoverinfo: "text",
    marker: {
      size: dots.length > 300 ? 6 : 9,
      opacity: 0.85,
      color: dots.map((rule) => Math.log(rule.lift)),
      colorscale: LIFT_SCALE,
      colorbar: {
        title: { text: "Lift" },
        thickness: 10,
        outlinewidth: 0,
        xpad: 4,
        ypad: 14,
        tickvals: lifts.map(Math.log),
        ticktext: lifts.map(threeDigits),
      },
    },
  };
  const axis = (text) => ({
    title: { text, standoff: 6 },
    ticksuffix: "%",
    gridcolor: COLOURS.grid,
    zeroline: false,
    automargin: true,
  });
  const steps = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100].flatMap((power) => [power, 3 * power]);
  const ticktext = steps.map((step) => `${threeDigits(step)}%`);
  const log = { type: "log", tickvals: steps, ticktext };
  const xaxis = { ...axis("Support"), ...(wide ? log : { type: "linear", nticks: 6 }) };
  // Around a single value Plotly would count on to 101%.
  const level = new Set(trace.y).size === 1 && { tickvals: [trace.y[0]], tickformat: ".3~r" };
  const yaxis = { ...axis("Confidence"), ...level };
  plot("#scatter", [trace], { height: 290, xaxis, yaxis }, onRule);
}

/** The baskets that hold each item, in one segment or in all. */
function itemCounts(segment) {
  if (segment === undefined) return new Map(DATA.itemTotals);
  return new Map(DATA.itemCounts.filter((row) => row[0] === segment).map((row) => row.slice(1)));
}

function drawItems({ rules, segment, picked, narrowed }, onItem) {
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
