// One item in the middle, and around it the items on the other side of its best rules.

// Fixed places, filled in this order, leave every label room even on a phone.
const PLACES = [
  [-1, 0.38], [1, 0.38], [-1, -0.38], [1, -0.38], [-0.42, 1], [0.42, 1], [-0.42, -1], [0.42, -1],
];

/** The item to show when none is picked: the one that the weightiest rules lead to. */
function mostConnected(table, rules) {
  const weights = new Map();
  for (const rule of rules) {
    const more = weight(table, rule) || 0;
    for (const item of rule.consequent) weights.set(item, (weights.get(item) ?? 0) + more);
  }
  return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Each neighbour with its best rule `toward` the centre and `away` from it, the closest first. */
function neighbours(table, rules, centre) {
  const found = new Map();
  for (const rule of sorted(table, rules.filter((rule) => rule.items.includes(centre)))) {
    const toward = rule.consequent.includes(centre);
    for (const item of toward ? rule.antecedent : rule.consequent) {
      if (!found.has(item)) found.set(item, { item, best: rule });
      found.get(item)[toward ? "toward" : "away"] ??= rule;
    }
  }
  return [...found.values()].slice(0, PLACES.length);
}

function drawNetwork({ table, rules, picked }, onItem) {
  $("#network").parentNode.hidden = Boolean(table.oneSided);
  if (table.oneSided) return;
  $("#network-lead").textContent = table.lead.title.toLowerCase();
  const centre = picked ?? mostConnected(table, rules);
  $("#network-title").textContent = centre === undefined ? "Neighbours" : `Around ${label(centre)}`;
  const placed = (node, i) => ({ ...node, x: PLACES[i][0], y: PLACES[i][1] });
  const around = neighbours(table, rules, centre).map(placed);
  const nodes = around.length ? [{ item: centre, x: 0, y: 0 }, ...around] : [];
  const strength = (rule) => Math.max(weight(table, rule) || 0, 0);
  const strongest = Math.max(1e-9, ...around.map(({ best }) => strength(best)));

  const arrows = around.map(({ x, y, best, toward, away }) => {
    const width = 1 + (3 * strength(best)) / strongest;
    return {
      x: 0, y: 0, ax: x, ay: y, axref: "x", ayref: "y",
      text: "",
      arrowside: [toward && "end", away && "start"].filter(Boolean).join("+"),
      arrowcolor: "#8d9bab",
      arrowwidth: width,
      arrowhead: 2,
      startarrowhead: 2,
      arrowsize: 0.5 + 1.2 / width,
      startarrowsize: 0.5 + 1.2 / width,
      standoff: 20,
      startstandoff: 12,
    };
  });
  // With more neighbours, the centre's name would cover their arrows.
  const roomy = around.length <= 4;
  const names = (roomy ? nodes : around).map(({ item, x, y }) => ({
    x, y,
    text: chartText(label(item), 13, 3),
    font: { size: 11, color: "#1c2733" },
    showarrow: false,
    yanchor: y > 0 ? "bottom" : "top",
    yshift: y > 0 ? 10 : y < 0 ? -10 : -17,
  }));
  const tooltip = ({ item, toward, away }) =>
    (item === centre ? [label(item)] : [toward, away].filter(Boolean).map(table.sentence))
      .map((text) => chartText(text, TOOLTIP_WIDTH))
      .join("<br><br>");
  const trace = {
    type: "scatter",
    mode: "markers",
    x: nodes.map(({ x }) => x),
    y: nodes.map(({ y }) => y),
    customdata: nodes.map(({ item }) => item),
    hovertext: nodes.map(tooltip),
    hoverinfo: "text",
    marker: {
      size: nodes.map(({ item }) => (item === centre ? 30 : 19)),
      color: nodes.map(({ item }) => (item === centre ? COLOURS.accent : COLOURS.bar)),
      opacity: 1,
    },
  };
  const rows = roomy ? 0.38 : 1;
  const layout = {
    height: 110 * (2 * rows + 1.2),
    xaxis: { visible: false, range: [-1.45, 1.45] },
    yaxis: { visible: false, range: [-rows - 0.6, rows + 0.6] },
    annotations: [...arrows, ...names],
  };
  plot("#network", [trace], layout, onItem);
}
