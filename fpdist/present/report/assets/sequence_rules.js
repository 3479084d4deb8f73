// The table of sequential rules: its filters, its order and its pages.

const RULES_PER_PAGE = 25;
const RULE_COLUMNS = [
  { label: "Lead", of: (rule) => rule.freq - rule.reverse, show: signed(whole) },
  { label: "Count", of: (rule) => rule.freq, show: whole },
  { label: "Reverse", of: (rule) => rule.reverse, show: whole },
  { label: "Confidence", of: (rule) => rule.confidence, show: percent },
  { label: "Typical gap", of: (rule) => rule.gap, show: (_, rule) => rule.gapText },
  { label: "Lift", of: (rule) => rule.lift, show: twoPlaces },
];
const view = { column: RULE_COLUMNS[0], descending: true, page: 0 };
const foldedLabels = DATA.labels.map((label) => label.toLowerCase());

/** A test of steps: each part of the text between commas must be in one of their items. */
function holding(text) {
  const typed = text.trim().toLowerCase();
  const isOneName = foldedLabels.some((label) => label.includes(typed));
  const parts = isOneName ? [typed] : typed.split(",").map((part) => part.trim());
  return (steps) => parts.every((part) => steps.flat().some((n) => foldedLabels[n].includes(part)));
}

/** The number in a box. A box that is empty, or holds no number, sets no bound. */
function bound(input, otherwise) {
  const text = input.value.trim().replace(/%$/, "");
  const isCount = input.inputMode === "numeric";
  const number = Number(isCount ? text.replaceAll(",", "") : text.replace(",", "."));
  input.setAttribute("aria-invalid", Number.isNaN(number));
  return text && !Number.isNaN(number) ? number : otherwise;
}

function filteredRules() {
  const form = $("#rule-form").elements;
  const [after, comes] = [holding(form.after.value), holding(form.comes.value)];
  const confidence = bound(form.confidence, 0) / 100 - 1e-9;
  const [freq, steps] = [bound(form.freq, 0), bound(form.steps, Infinity)];
  return DATA.rules.filter(
    (rule) =>
      (form.segment.value === "" || rule.segment === Number(form.segment.value)) &&
      rule.confidence >= confidence &&
      rule.freq >= freq &&
      rule.steps.length <= steps &&
      after(rule.steps.slice(0, -1)) &&
      comes(rule.steps.slice(-1)),
  );
}

const stepText = (step) => step.map((item) => DATA.labels[item]).join(" + ");

function ruleRow(rule) {
  const path = rule.steps.flatMap((step, place) => [
    ...(place ? [element("span", { className: "arrow" }, "→")] : []),
    element("span", { className: `item ${place === rule.steps.length - 1 ? "consequent" : ""}` }, stepText(step)),
  ]);
  if (SEGMENTS.length) path.unshift(element("span", { className: "segment" }, SEGMENTS[rule.segment]));
  const cells = RULE_COLUMNS.map(({ label, of, show }) => {
    const cell = element("td", {}, show(of(rule), rule));
    cell.dataset.label = label;
    return cell;
  });
  return element("tbody", {}, element("tr", {}, element("td", {}, ...path), ...cells));
}

function showRules() {
  const { of } = view.column;
  const rules = filteredRules().sort((a, b) => (view.descending ? of(b) - of(a) : of(a) - of(b)));
  const pages = Math.max(Math.ceil(rules.length / RULES_PER_PAGE), 1);
  const shown = rules.slice(view.page * RULES_PER_PAGE, (view.page + 1) * RULES_PER_PAGE);
  for (const body of [...$("#rules").tBodies]) body.remove();
  $("#rules").append(...shown.map(ruleRow));
  $("#count").textContent = rules.length ? counted(rules.length, "rule") : "No rule fits the filters";
  $("#page").textContent = `Page ${whole(view.page + 1)} of ${whole(pages)}`;
  $("#previous").disabled = view.page === 0;
  $("#next").disabled = view.page === pages - 1;
  for (const column of RULE_COLUMNS) {
    const way = view.descending ? "descending" : "ascending";
    column.button.className = column === view.column ? way : "";
  }
}

function startRules() {
  const change = (changes) => {
    Object.assign(view, { page: 0 }, changes);
    showRules();
  };
  const headings = RULE_COLUMNS.map((column) => {
    const onclick = () => change({ column, descending: column !== view.column || !view.descending });
    column.button = element("button", { onclick }, column.label);
    return element("th", {}, column.button);
  });
  $("#rules thead").append(element("tr", {}, element("th", {}, "Rule"), ...headings));
  $("#rule-form").oninput = () => change({});
  $("#previous").onclick = () => change({ page: view.page - 1 });
  $("#next").onclick = () => change({ page: view.page + 1 });
  showRules();
}
