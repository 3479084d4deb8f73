// The kinds of table: mined rules, rules checked on new baskets, and the changes between two sides.
//
// Each says which columns follow from the stored ones, which stand in the table (the `main` ones:
// the rest go under each rule), what the chart plots, and how a row is put into words.

const segmented = DATA.segmentCols.length > 0;

/** Quotes keep an item that is a number apart from the counts around it. */
const spoken = (item) => (/^[\d.,]*$/.test(label(item)) ? `“${label(item)}”` : label(item));
const all = (items) => listed(items.map(spoken));
const place = (rule) => (segmented ? ` in ${DATA.segments[rule.segment].label}` : "");
const share = (value) => percent(value).replace(".0%", "%");
const times = (lift) => `${(lift < 2 ? twoPlaces : onePlace)(lift)} times`;

function ruleSentence(rule, baskets) {
  const rate = rule.freq ? `, ${times(rule.lift)} the usual rate` : "";
  const adjusted = rule.adjusted_lift
    ? ` and ${times(rule.adjusted_lift)} that of baskets of like size`
    : "";
  const worth = Number.isFinite(rule.consequent_value) && rule.freq
    ? ` There ${all(rule.consequent)} came to ${money(rule.consequent_value)}.`
    : "";
  return (
    `Of the ${counted(rule.antecedent_freq, baskets)}${place(rule)} with ${all(rule.antecedent)}, ` +
    `${whole(rule.freq)} (${share(rule.confidence)}) also had ${all(rule.consequent)}` +
    `${rate}${adjusted}.${worth}`
  );
}

const MINED = {
  noun: "rule",
  derived({ freq, antecedent_freq, consequent_freq, baskets }) {
    return {
      support: freq / baskets,
      confidence: freq / antecedent_freq,
      lift: (freq * baskets) / (antecedent_freq * consequent_freq),
      extra_baskets: freq - (antecedent_freq * consequent_freq) / baskets,
    };
  },
  main: ["freq", "support", "confidence", "lift", "adjusted_lift", "extra_baskets", "extra_value"],
  leads: ["extra_value", "extra_baskets"],
  floors: ["confidence", "lift", "freq"],
  chart: { title: "How common, how reliable", x: "support", y: "confidence", colour: "lift" },
  sentence: (rule) => ruleSentence(rule, "basket"),
  brief: (rule) =>
    `${percent(rule.confidence)} of ${counted(rule.antecedent_freq, "basket")}, ` +
    `lift ${twoPlaces(rule.lift)}` +
    (rule.adjusted_lift ? `, adjusted ${twoPlaces(rule.adjusted_lift)}` : "") +
    (Number.isFinite(rule.extra_value) ? `, extra value ${money(rule.extra_value)}` : ""),
};

const EVALUATED = {
  ...MINED,
  main: ["freq", "mined_confidence", "confidence", "mined_lift", "lift", "extra_baskets", "value"],
  chart: { title: "Then and now", x: "mined_confidence", y: "confidence", colour: "mined_lift" },
  outcomes: ["holds", "fell short", "never fired"],
  outcome: (rule) => (rule.antecedent_freq ? (rule.confidence >= DATA.minConfidence ? 0 : 1) : 2),
  sentence: (rule) =>
    (rule.antecedent_freq
      ? ruleSentence(rule, "new basket")
      : `No new basket${place(rule)} had ${all(rule.antecedent)}.`) +
    ` When mined, the rule held ${share(rule.mined_confidence)} of the time.`,
  brief: (rule) =>
    `${rule.antecedent_freq ? MINED.brief(rule) : "Never fired"}; ` +
    `${percent(rule.mined_confidence)} when mined`,
};

/** The changes in `rate`, which is a count's share of `among`. */
function changes(noun, rate, among, subject) {
  const [before, after] = [`${rate}_before`, `${rate}_after`];
  const side = (rule, name) =>
    `${share(rule[`${rate}_${name}`])} ${name} ` +
    `(${whole(rule[`freq_${name}`])} of ${whole(rule[`${among}_${name}`])})`;
  const brief = (rule) => `${side(rule, "before")} and ${side(rule, "after")}`;
  return {
    noun,
    derived(rule) {
      const [was, is] = ["before", "after"].map((s) => rule[`freq_${s}`] / rule[`${among}_${s}`]);
      const baskets_moved = (is - was) * rule[`${among}_after`];
      return { [before]: was, [after]: is, change: is - was, baskets_moved };
    },
    main: [before, after, "change", "baskets_moved", "p_value"],
    leads: ["baskets_moved"],
    eitherWay: ["change", "baskets_moved"], // a fall counts as much as a rise
    floors: [],
    chart: { title: "Before and after", x: before, y: after },
    outcomes: ["rose", "fell"],
    outcome: (rule) => (rule.change > 0 ? 0 : 1),
    sentence: (rule) => `${subject(rule)} ${brief(rule)}.`,
    brief,
  };
}

const KINDS = {
  mined: MINED,
  evaluated: EVALUATED,
  changed_rules: changes(
    "changed rule",
    "confidence",
    "antecedent_freq",
    (rule) =>
      `Of the baskets${place(rule)} with ${all(rule.antecedent)}, ` +
      `those that also had ${all(rule.consequent)} were`,
  ),
  // An itemset is held as a rule with nothing on its "if" side.
  changed_itemsets: {
    ...changes(
      "changed combination",
      "support",
      "baskets",
      (rule) => `Of all baskets${place(rule)}, those with ${all(rule.consequent)} were`,
    ),
    oneSided: true,
  },
};
