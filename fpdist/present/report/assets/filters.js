// The form: what its fields offer, and what the reader has asked of them.

const form = $("#filters");
const ITEM_BOXES = { picked: SIDES, antecedent: ["antecedent"], consequent: ["consequent"] };
const MOST_CHOICES = 12;

const field = (name) => form.elements.namedItem(name);
const titleOf = (input) => input.labels[0].firstChild.textContent.trim();

const FLOORS = ["confidence", "lift", "freq", "customers"];
const option = (value, text = value) => element("option", { value }, text);

/** The measures that a range may bound: those of the table that have no field of their own. */
const rangedIn = (table) => [...table.main, ...table.more, LENGTH].filter((m) => !table.floors.includes(m.name));
const hasRange = (table, name) => rangedIn(table).some((each) => each.name === name);

/** Fill the lists once for all tables, so that a choice keeps its meaning when the table changes. */
function fillForm() {
  const outcomes = TABLES[0].outcomes ?? [];
  field("outcome").replaceChildren(option("", "Any"), ...outcomes.map((outcome) => option(outcome)));
  const names = [...new Set(TABLES.flatMap(rangedIn).map(({ name }) => name))];
  const inAll = (name) => TABLES.every((table) => hasRange(table, name));
  field("measure").replaceChildren(...names.sort((a, b) => inAll(b) - inAll(a)).map((name) => option(name)));
}

/** Show the fields that this table has a use for. */
function fitForm(table) {
  const show = (name, shown) => (field(name).labels[0].hidden = field(name).disabled = !shown);
  for (const name of FLOORS) show(name, table.floors.includes(name));
  $("#by-number").hidden = !table.floors.length;
  for (const side of SIDES) show(side, !table.oneSided);
  show("outcome", table.outcomes);
  for (const choice of field("measure").options) {
    const { title, isShare } = measure(choice.value);
    const elsewhere = hasRange(table, choice.value) ? "" : " (not in this table)";
    choice.text = `${title}${isShare ? " %" : ""}${elsewhere}`;
  }
}

/** A comma is a decimal one, unless it parts the thousands of a count or a sum, as the page's do. */
function parsed(text, isAmount) {
  const inThousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) && (isAmount || text.includes("."));
  return Number((inThousands ? text.replaceAll(",", "") : text.replace(",", ".")) || NaN);
}

/** A field's number, or NaN. A share is in percent, but a confidence up to 1 is the share itself. */
function numberIn(name, { stem, isShare, isAmount }) {
  const input = field(name);
  const text = input.disabled ? "" : input.value.replace(/%\s*$/, "").trim();
  const typed = parsed(text, isAmount);
  input.ariaInvalid = Boolean(text) && Number.isNaN(typed);
  const asShare = stem === "confidence" && typed <= 1 && !input.value.includes("%");
  // Without the rounding, 1.1 / 100 would be above a support of 11 / 1000.
  return isShare && !asShare ? Number((typed / 100).toPrecision(15)) : typed;
}

/** `wanted` has an entry for each phrase of each box and of the search: a rule needs one of its items. */
function readFilters(table) {
  const value = (name) => (field(name)?.disabled ? "" : (field(name)?.value ?? ""));
  const boxes = Object.entries(ITEM_BOXES)
    .filter(([box]) => value(box).trim())
    .flatMap(([box, sides]) => boxMeant(value(box)).map((meant) => ({ ...meant, box, sides })));
  const phrases = searchMeant(value("search")).map((phrase) => ({ ...phrase, sides: SIDES }));
  const ranged = measure(value("measure"));
  const picked = boxes.filter(({ box }) => box === "picked").flatMap(({ items }) => items);
  const range = [ranged, numberIn("least", ranged), numberIn("most", ranged)];
  return {
    wanted: [...boxes, ...phrases],
    picked: picked.length === 1 ? picked[0] : undefined,
    segment: value("segment") ? Number(value("segment")) : undefined,
    level: value("level"),
    outcome: value("outcome"),
    ranges: [
      ...table.floors.map(measure).map((floor) => [floor, numberIn(floor.name, floor), NaN]),
      ...(hasRange(table, ranged.name) ? [range] : []),
    ],
  };
}

/** Under the form: the items that each box could mean, and how the rest was read. */
function drawChoices({ table, wanted, segment, ranges }) {
  const least = ranges.find(([{ name }]) => name === "confidence")?.[1] ?? NaN;
  const typed = field("confidence").value.trim();
  $("#confidence-read").value = least >= 0 ? share(least) : typed && "?";

  const open = wanted.filter(({ box, items, others }) => box && items.length + others.length > 1);
  const lines = open.map(({ box, text, items, others, sides, withChoice }) => {
    const rules = (item) => rulesFound(table, item, sides, segment) || 0;
    const byRules = (list) => [...list].sort((a, b) => rules(b) - rules(a));
    const choices = [...(items.length > 1 ? byRules(items) : []), ...byRules(others)];
    const chips = choices.slice(0, MOST_CHOICES).map((item) => itemChip(item, "", box, withChoice(item)));
    const more = choices.length - chips.length;
    const opening =
      items.length > 1
        ? `“${text.trim()}” fits ${counted(items.length, "item")}. Choose one:`
        : `Showing ${label(items[0])}. Or choose:`;
    return element("p", {}, `${opening} `, ...chips, more ? ` and ${whole(more)} more` : "");
  });
  const phrases = wanted.filter(({ box }) => !box).map(({ text }) => `“${text}”`);
  if (phrases.length > 1) lines.push(element("p", {}, `Searching for ${listed(phrases)}.`));
  $("#choices").replaceChildren(...lines);
}

/** The filters in words, for paper, where the form is not shown. */
function describeFilters({ ranges }) {
  const chosen = [...form.querySelectorAll("#by-item :is(input, select):enabled")]
    .filter((input) => input.value.trim())
    .map((input) => `${titleOf(input)}: ${input.selectedOptions?.[0].text ?? input.value}`);
  const bounds = ranges.flatMap(([{ name, title, text }, ...ends]) =>
    ends.flatMap((end, i) => (Number.isNaN(end) ? [] : `${title} ${"≥≤"[i]} ${text({ [name]: end })}`)),
  );
  return [...chosen, ...bounds].join(" · ");
}
