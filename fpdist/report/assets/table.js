// The rule table, a page at a time.

const PAGE_SIZE = 15;
const COLUMNS = [{ ...LENGTH, title: "Rule" }, ...MEASURES];

/** A rule as buttons: a click on any `[data-item]` picks that item. */
function ruleChips(rule, picked) {
  const chips = (side) =>
    rule[side].map((item) => {
      const chip = element("button", { className: `item ${side}`, dir: "auto" }, label(item));
      chip.classList.toggle("picked", item === picked);
      chip.dataset.item = item;
      if (label(item) !== DATA.items[item]) chip.title = DATA.items[item];
      return chip;
    });
  const segment = element("span", { className: "segment" }, DATA.segments[rule.segment].label);
  const arrow = element("span", { className: "arrow" }, "→");
  const consequent = element("span", {}, ...chips("consequent"));
  const parts = [...chips("antecedent"), element("span", { className: "then" }, arrow, consequent)];
  return element("div", {}, ...(segmented ? [segment, ...parts] : parts));
}

/** Two rows: the rule with its measures, and the rule in words. */
function ruleRows(rule, { picked, found }) {
  const words = element("td", { className: "sentence", colSpan: COLUMNS.length }, sentence(rule));
  const cells = MEASURES.map((measure) => {
    const cell = element("td", {}, measure.show(measure.of(rule)));
    cell.dataset.label = measure.title;
    return cell;
  });
  return element(
    "tbody",
    { className: rule === found ? "found" : "" },
    element("tr", { className: "numbers" }, element("td", {}, ruleChips(rule, picked)), ...cells),
    element("tr", {}, words),
  );
}

function drawHeadings(onSort) {
  for (const column of COLUMNS) {
    const button = element("button", { onclick: () => onSort(column) }, column.title);
    $("#rules thead tr").append(element("th", { scope: "col" }, button));
  }
}

function drawTable(view) {
  const { rules, page } = view;
  const all = counted(RULES.length, "rule");
  $("#count").textContent = rules.length < RULES.length ? `${whole(rules.length)} of ${all}` : all;

  document.querySelectorAll("#rules th").forEach((heading, column) => {
    if (COLUMNS[column] !== view.sortBy) heading.removeAttribute("aria-sort");
    else heading.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
  });
  const rows = rules.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  for (const body of [...$("#rules").tBodies]) body.remove();
  $("#rules").append(...rows.map((rule) => ruleRows(rule, view)));

  const pages = Math.ceil(rules.length / PAGE_SIZE);
  $("#page").textContent = pages
    ? `Page ${whole(page + 1)} of ${whole(pages)}`
    : "No rule passes these filters.";
  $("#previous").disabled = page === 0;
  $("#next").disabled = page + 1 >= pages;
  $("#download").disabled = pages === 0;
}
