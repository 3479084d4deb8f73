// Wire the controls to the table, the charts and the address.

const view = {};
const inputs = () => [...form.querySelectorAll("input, select")];

function showTable(name) {
  const table = TABLES.find((each) => each.name === name) ?? TABLES[0];
  Object.assign(view, { table, sortBy: table.lead, descending: true });
  fitForm(table);
  drawHeadings(table);
}

function applyFilters() {
  const { table } = view;
  Object.assign(view, readFilters(table));
  view.rules = filtered(table, view);
  view.narrowed = view.rules.length < inSegment(table.rules, view.segment).length;
  drawChoices(view);
  $("#filters-in-words").textContent = describeFilters(view);
  sortRules();

  // The table answers each keystroke; the charts wait for a pause.
  clearTimeout(view.redraw);
  $("aside").ariaBusy = true;
  view.redraw = setTimeout(drawCharts, 120);
}

function drawCharts() {
  drawScatter(view, findRule);
  drawNetwork(view, pick);
  if ($("#items")) drawItems(view, pick);
  $("aside").ariaBusy = false;
}

function sortRules() {
  view.rules = sorted(view.table, view.rules, view.sortBy, view.descending);
  drawPicked(view);
  turnTo(0);
}

const columnNamed = (name) => (name === LENGTH.name ? LENGTH : view.table.columns.get(name));

function sortBy(column) {
  const smallestFirst = ["length", "p_value"].includes(column.name);
  view.descending = column === view.sortBy ? !view.descending : !smallestFirst;
  view.sortBy = column;
  sortRules();
  remember();
}

function turnTo(page, found) {
  Object.assign(view, { page, found });
  drawTable(view);
}

function findRule(row) {
  const rule = view.table.rules[row];
  turnTo(Math.max(Math.floor(view.rules.indexOf(rule) / PAGE_SIZE), 0), rule);
  $(".found")?.scrollIntoView({ block: "center" });
  remember();
}

const pick = (item) => enter("picked", label(item));

function enter(box, text) {
  field(box).value = text;
  applyFilters();
  $($("#picked").hidden ? "#count" : "#picked").scrollIntoView({ block: "nearest" });
  remember();
}

/** An option as the address names it: segments by label, which outlasts a new run's numbers. */
const optionKey = (option) => option.dataset.key ?? option.value;

/** Write into the address all that differs from the opening view. */
function remember(typedIn) {
  const changed = inputs().filter((i) => !i.disabled && (i.options ? i.selectedIndex > 0 : i.value));
  const values = changed.map((i) => [i.name, i.options ? optionKey(i.selectedOptions[0]) : i.value]);
  if (view.sortBy !== view.table.lead) values.push(["sort", view.sortBy.name]);
  if (!view.descending) values.push(["order", "ascending"]);
  if (view.page) values.push(["page", view.page + 1]);
  writeAddress(values, typedIn);
}

function restore() {
  const given = readAddress();
  showTable(given.get("table"));
  for (const input of inputs()) {
    const value = given.get(input.name) ?? "";
    if (!input.options) input.value = value;
    else input.selectedIndex = Math.max([...input.options].map(optionKey).indexOf(value), 0);
  }
  view.sortBy = columnNamed(given.get("sort")) ?? view.sortBy;
  view.descending = given.get("order") !== "ascending";
  applyFilters();
  const pages = Math.ceil(view.rules.length / PAGE_SIZE);
  turnTo(Math.max(Math.min(parseInt(given.get("page")) || 1, pages) - 1, 0));
}

function start() {
  form.oninput = ({ target }) => {
    if (target.name === "table") showTable(target.value);
    applyFilters();
    remember(target.options ? undefined : target);
  };
  form.onsubmit = (event) => event.preventDefault();
  $("#clear").onclick = () => {
    form.reset();
    if (field("table")) field("table").value = view.table.name;
    applyFilters();
    remember();
  };
  $("main").onclick = ({ target: { dataset } }) => {
    if (dataset.item) enter(dataset.box, dataset.text);
    if (dataset.sort) sortBy(columnNamed(dataset.sort));
  };
  $("#unpick").onclick = () => enter("picked", "");
  $("#download").onclick = () => download(view);
  for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
    $(button).onclick = () => {
      turnTo(view.page + step);
      $("#count").scrollIntoView({ block: "nearest" });
      remember();
    };
  }
  fillForm();
  onAddress(restore);
  restore();
}

function redraw() {
  if (!TABLES.length) return drawItems(view);
  drawTable(view);
  drawCharts();
}

for (const [event, printing] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    view.printing = printing;
    document.body.classList.toggle("printing", printing);
    redraw();
  });
}
if (TABLES.length) start();
else redraw();
