// The rules, their measures, and how they are filtered, sorted and put into words.

const label = (item) => DATA.labels[item];
const searchable = DATA.labels.map((name, item) => folded(`${name} ${DATA.items[item]}`));
// Keyed by what a text field makes of each label: it drops line breaks.
const itemByLabel = new Map(DATA.labels.map((name, item) => [name.replace(/[\r\n]/g, ""), item]));
const itemNamed = (text) => (text ? itemByLabel.get(text) : undefined);
const segmented = DATA.segmentCols.length > 0;

const RULES = (DATA.rules.both ?? []).map((both, row) => {
  const fields = Object.entries(DATA.rules).map(([name, column]) => [name, column[row]]);
  const rule = Object.fromEntries(fields);
  const { baskets } = DATA.segments[rule.segment];
  const expected = (rule.withAntecedent * rule.withConsequent) / baskets;
  return {
    ...rule,
    row,
    items: [...rule.antecedent, ...rule.consequent],
    support: both / baskets,
    confidence: both / rule.withAntecedent,
    lift: (both * baskets) / (rule.withAntecedent * rule.withConsequent),
    extra: both - expected,
  };
});

/** Each has a title, a name in the download, its value for a rule, and how to show that. */
const MEASURES = [
  { title: "Baskets", name: "baskets", of: (rule) => rule.both, show: whole },
  { title: "Support", name: "support", of: (rule) => rule.support, show: percent },
  { title: "Confidence", name: "confidence", of: (rule) => rule.confidence, show: percent },
  { title: "Lift", name: "lift", of: (rule) => rule.lift, show: twoPlaces },
  { title: "Extra baskets", name: "extra_baskets", of: (rule) => rule.extra, show: whole },
  ...DATA.measures.map(([name, values]) => ({
    title: name[0].toUpperCase() + name.slice(1).replaceAll("_", " "),
    name,
    of: (rule) => values[rule.row] ?? NaN,
    show: figure,
  })),
];
const [BASKETS, SUPPORT, CONFIDENCE, LIFT, EXTRA] = MEASURES;
const LENGTH = { title: "Rule length", of: (rule) => rule.items.length };

/** Quotes keep an item that is a number apart from the counts around it. */
const spoken = (item) => (/^[\d.,]*$/.test(label(item)) ? `“${label(item)}”` : label(item));

function sentence(rule) {
  const [has, also] = [rule.antecedent, rule.consequent].map((side) => listed(side.map(spoken)));
  const place = segmented ? ` in ${DATA.segments[rule.segment].label}` : "";
  const times = (rule.lift < 2 ? twoPlaces : onePlace)(rule.lift);
  const share = percent(rule.confidence).replace(".0%", "%");
  return (
    `Of the ${counted(rule.withAntecedent, "basket")}${place} with ${has}, ` +
    `${whole(rule.both)} (${share}) also had ${also}, ` +
    `${times} times the usual rate.`
  );
}

/** A test of a side: for the item with exactly this label, or else any whose name has this text. */
function hasItem(text) {
  const named = itemNamed(text);
  if (named !== undefined) return (side) => side.includes(named);
  const part = folded(text.trim());
  return (side) => side.some((item) => searchable[item].includes(part));
}

/** The rules that pass. `ranges` are [measure, least, most], with NaN for an open end. */
function filtered({ search, antecedent, consequent, either, segment, ranges }) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  const [fitsIf, fitsThen, fitsEither] = [antecedent, consequent, either].map(hasItem);
  const inRange = (value, least, most) =>
    (Number.isNaN(least) || value >= least) && (Number.isNaN(most) || value <= most);
  return RULES.filter(
    (rule) =>
      (segment === undefined || rule.segment === segment) &&
      fitsEither(rule.items) &&
      ranges.every(([measure, least, most]) => inRange(measure.of(rule), least, most)) &&
      fitsIf(rule.antecedent) &&
      fitsThen(rule.consequent) &&
      words.every((word) => rule.items.some((item) => searchable[item].includes(word))),
  );
}

/** Rules without a value come last. Among equals, the more telling and then the shorter lead. */
function sorted(rules, measure, descending = true) {
  const sign = descending ? -1 : 1;
  return [...rules].sort((a, b) => {
    const [x, y] = [measure.of(a), measure.of(b)];
    return (
      Number.isNaN(x) - Number.isNaN(y) ||
      sign * (x - y) ||
      b.extra - a.extra ||
      a.items.length - b.items.length ||
      b.confidence - a.confidence
    );
  });
}
