// Wire the controls to the table and the charts.

const form = $("#filters");
const RANGED = [SUPPORT, EXTRA, LENGTH, ...MEASURES.slice(MEASURES.indexOf(EXTRA) + 1)];
const view = { rules: [], sortBy: EXTRA, descending: true, page: 0 };

function readFilters() {
  const field = form.elements;
  // Without the rounding, 1.1 / 100 would be above a support of 11 / 1000.
  const number = ({ valueAsNumber }, measure) =>
    measure.show === percent ? Number((valueAsNumber / 100).toPrecision(15)) : valueAsNumber;
  const other = RANGED[field.measure.selectedIndex];
  return {
    search: field.search.value,
    antecedent: field.antecedent.value,
    consequent: field.consequent.value,
    either: field.picked.value,
    segment: field.segment?.value ? Number(field.segment.value) : undefined,
    ranges: [
      [CONFIDENCE, number(field.confidence, CONFIDENCE), NaN],
      [LIFT, number(field.lift, LIFT), NaN],
      [BASKETS, number(field.both, BASKETS), NaN],
      [other, number(field.least, other), number(field.most, other)],
    ],
  };
}

function applyFilters() {
  const filters = readFilters();
  const rules = filtered(filters);
  const inSegment = RULES.filter((rule) => rule.segment === (filters.segment ?? rule.segment));
  const [picked, segment] = [itemNamed(filters.either), filters.segment];
  Object.assign(view, { rules, picked, segment, narrowed: rules.length < inSegment.length });
  sortRules();

  // The table answers each keystroke; the charts wait for a pause.
  clearTimeout(view.redraw);
  $("aside").ariaBusy = true;
  view.redraw = setTimeout(() => {
    drawScatter(view, findRule);
    drawNetwork(view, pick);
    drawItems(view, pick);
    $("aside").ariaBusy = false;
  }, 120);
}

function sortRules() {
  view.rules = sorted(view.rules, view.sortBy, view.descending);
  drawPicked(view);
  turnTo(0);
}

function sortBy(column) {
  view.descending = column === view.sortBy ? !view.descending : column !== COLUMNS[0];
  view.sortBy = column;
  sortRules();
}

function turnTo(page, found) {
  Object.assign(view, { page, found });
  drawTable(view);
}

function findRule(row) {
  turnTo(Math.floor(view.rules.indexOf(RULES[row]) / PAGE_SIZE), RULES[row]);
  $(".found").scrollIntoView({ block: "nearest" });
}

function pick(item) {
  form.elements.picked.value = item === undefined ? "" : label(item);
  applyFilters();
  $("#picked").scrollIntoView({ block: "nearest" });
}

function start() {
  const names = [...new Set(RULES.flatMap((rule) => rule.items))].map(label);
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  for (const value of names) $("#item-list").append(element("option", { value }));
  for (const { title, show } of RANGED) {
    form.elements.measure.append(element("option", {}, show === percent ? `${title} %` : title));
  }
  drawHeadings(sortBy);

  form.oninput = applyFilters;
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = () => setTimeout(applyFilters); // the fields are cleared after the event
  $("main").onclick = ({ target }) => {
    if (target.matches("button[data-item]")) pick(Number(target.dataset.item));
  };
  $("#unpick").onclick = () => pick(undefined);
  $("#download").onclick = () => download(view.rules);
  for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
    $(button).onclick = () => {
      turnTo(view.page + step);
      $("#count").scrollIntoView({ block: "nearest" });
    };
  }
  applyFilters();
}

if (RULES.length) start();
else drawItems(view);
