// The rule table, a page at a time.

const PAGE_SIZE = 15;
const MOST_PRINTED = 100;

/** A click on it puts the item, or some other text, into this box of the form. */
function itemChip(item, className, box = "picked", text = label(item)) {
  const chip = element("button", { type: "button", className: `item ${className}`, dir: "auto" }, label(item));
  Object.assign(chip.dataset, { item, box, text });
  if (levelOf(item)) chip.dataset.level = levelOf(item);
  if (label(item) !== DATA.items[item]) chip.title = DATA.items[item];
  return chip;
}

function ruleChips(rule, picked) {
  const [antecedent, consequent] = SIDES.map((side) =>
    rule[side].map((item) => itemChip(item, item === picked ? `${side} picked` : side)),
  );
  const span = (className, ...children) => element("span", { className }, ...children);
  return element(
    "div",
    {},
    segmented ? span("segment", DATA.segments[rule.segment].label) : "",
    ...antecedent,
    span("then", antecedent.length ? span("arrow", "→") : "", span("", ...consequent)),
    rule.outcome ? span(`outcome ${rule.outcome}`, rule.outcome) : "",
  );
}

/** The rule with its main measures, the rule in words, and any other measures, which wrap. */
function ruleRows(rule, { table, picked, found }) {
  const cell = (tag) => (column) => {
    const made = element(tag, {}, column.text(rule));
    made.dataset.label = column.title;
    return made;
  };
  const across = (className, ...children) =>
    element("tr", {}, element("td", { className, colSpan: table.main.length + 1 }, ...children));
  const chips = element("td", {}, ruleChips(rule, picked));
  return element(
    "tbody",
    { className: rule === found ? "found" : "" },
    element("tr", {}, chips, ...table.main.map(cell("td"))),
    across("sentence", table.sentence(rule)),
    table.more.length ? across("more", ...table.more.map(cell("span"))) : "",
  );
}

function drawHeadings(table) {
  const button = ({ name, title }) => {
    const made = element("button", {}, title);
    made.dataset.sort = name;
    return made;
  };
  const first = { ...LENGTH, title: table.oneSided ? "Items" : "Rule" };
  const main = [first, ...table.main].map((column) => element("th", { scope: "col" }, button(column)));
  const more = element("th", { className: "more", colSpan: main.length }, ...table.more.map(button));
  $("#table").classList.toggle("crowded", table.main.length > 5);
  $("#rules thead").replaceChildren(
    element("tr", {}, ...main),
    table.more.length ? element("tr", {}, more) : "",
  );
}

function drawTable(view) {
  const { table, rules, page, printing } = view;
  const held = counted(table.rules.length, table.noun);
  $("#count").textContent = rules.length < table.rules.length ? `${whole(rules.length)} of ${held}` : held;

  for (const heading of document.querySelectorAll("#rules th")) heading.ariaSort = null;
  for (const button of document.querySelectorAll("[data-sort]")) {
    const order = view.descending ? "descending" : "ascending";
    button.className = button.dataset.sort === view.sortBy.name ? order : "";
    if (button.className) button.parentNode.ariaSort = order;
  }
  const first = printing && rules.length <= MOST_PRINTED ? 0 : page * PAGE_SIZE;
  const rows = rules.slice(first, first + (printing ? MOST_PRINTED : PAGE_SIZE));
  for (const body of [...$("#rules").tBodies]) body.remove();
  $("#rules").append(...rows.map((rule) => ruleRows(rule, view)));

  const pages = Math.ceil(rules.length / PAGE_SIZE);
  const where = printing
    ? `Rows ${whole(first + 1)} to ${whole(first + rows.length)} of ${whole(rules.length)}`
    : `Page ${whole(page + 1)} of ${whole(pages)}`;
  const [verdict, why] = pages ? [where, ""] : whyEmpty(view);
  $("#page").textContent = verdict;
  $("#why").textContent = why;
  $("#previous").disabled = page === 0;
  $("#next").disabled = page + 1 >= pages;
  $("#download").disabled = pages === 0;
}
