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
  const who = rule.customers ? ` Those were the baskets of ${counted(rule.customers, "customer")}.` : "";
  const worth = Number.isFinite(rule.consequent_value) && rule.freq
    ? ` In those ${whole(rule.freq)}, ${all(rule.consequent)} came to ${money(rule.consequent_value)}.`
    : "";
  return (
    `Of the ${counted(rule.antecedent_freq, baskets)}${place(rule)} with ${all(rule.antecedent)}, ` +
    `${whole(rule.freq)} (${share(rule.confidence)}) also had ${all(rule.consequent)}` +
    `${rate}${adjusted}.${worth}${who}`
  );
}

const MINED = {
  noun: "rule",
  noneAtAll: "The result has none.",
  derived({ freq, antecedent_freq, consequent_freq, baskets }) {
    return {
      support: freq / baskets,
      confidence: freq / antecedent_freq,
      lift: (freq * baskets) / (antecedent_freq * consequent_freq),
      extra_baskets: freq - (antecedent_freq * consequent_freq) / baskets,
    };
  },
  main: ["freq", "customers", "support", "confidence", "lift", "adjusted_lift", "extra_baskets", "extra_value"],
  leads: ["extra_value", "extra_baskets"],
  floors: ["confidence", "lift", "freq", "customers"],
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
  derived: ({ freq, lift, confidence, mined_confidence }) => ({
    extra_baskets: freq ? freq - freq / lift : NaN,
    change: (confidence ?? NaN) - mined_confidence,
  }),
  main: ["freq", "customers", "mined_confidence", "confidence", "mined_lift", "lift", "extra_baskets"],
  chart: { title: "Then and now", x: "mined_confidence", y: "confidence", colour: "mined_lift" },
  outcomes: ["holds", "fell short", "never fired"],
  outcome({ antecedent_freq, confidence, holds }) {
    if (!antecedent_freq) return 2;
    // An evaluation that an earlier release saved has no test, only the confidence.
    return (holds ?? confidence >= DATA.minConfidence) ? 0 : 1;
  },
  sentence: (rule) =>
    (rule.antecedent_freq
      ? ruleSentence(rule, "new basket")
      : `No new basket${place(rule)} had ${all(rule.antecedent)}.`) +
    ` When mined, the rule held ${share(rule.mined_confidence)} of the time.`,
  brief: (rule) =>
    `${rule.antecedent_freq ? MINED.brief(rule) : "Never fired"}; ` +
    `${percent(rule.mined_confidence)} when mined`,
};

/** The changes in `rate`. `basis` words the counts behind it, on one side. */
function changes(noun, rate, subject, basis) {
  const [before, after] = [`${rate}_before`, `${rate}_after`];
  const side = (rule, when) => `${share(rule[`${rate}_${when}`])} ${when} (${basis(rule, when)})`;
  const brief = (rule) => `${side(rule, "before")} and ${side(rule, "after")}`;
  return {
    noun,
    noneAtAll: "No such rule changed.",
    derived: (rule) => ({ change: rule[after] - rule[before] }),
    main: [before, after, "change", "extra_baskets", "p_value"],
    leads: ["extra_baskets"],
    eitherWay: ["change", "extra_baskets"], // a fall counts as much as a rise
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
    (rule) =>
      `Of the baskets${place(rule)} with ${all(rule.antecedent)}, ` +
      `those that also had ${all(rule.consequent)} were`,
    (rule, when) => `${whole(rule[`freq_${when}`])} of ${whole(rule[`antecedent_freq_${when}`])}`,
  ),
  // An itemset is held as a rule with nothing on its "if" side.
  changed_itemsets: {
    ...changes(
      "changed combination",
      "support",
      (rule) => `Of all baskets${place(rule)}, those with ${all(rule.consequent)} were`,
      (rule, when) => counted(rule[`freq_${when}`], "basket"),
    ),
    oneSided: true,
  },
};
