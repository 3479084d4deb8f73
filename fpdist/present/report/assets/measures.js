// How each column is titled and shown. Its name is the result's own, here and in the download.

const twoDigits = formatter({ maximumSignificantDigits: 2 });
const points = signed((share) => `${(Math.abs(share) < 0.01 ? twoDigits : onePlace)(100 * share)} pts`);

const KNOWN_COLUMNS = {
  freq: ["Count", whole],
  antecedent_freq: ["“If” count", whole],
  consequent_freq: ["“Then” count", whole],
  baskets: ["All baskets", whole],
  customers: ["Customers", whole],
  support: ["Support", percent],
  confidence: ["Confidence", percent],
  lift: ["Lift", twoPlaces],
  adjusted_lift: ["Adjusted lift", twoPlaces],
  extra_baskets: ["Extra baskets", whole],
  value: ["Value", money],
  consequent_value: ["“Then” value", money],
  extra_value: ["Extra value", money],
  p_value: ["p-value", figure],
  change: ["Change", points],
  length: ["Rule length", whole],
};

/** A column of this name. One such as mined_lift or lift_after is shown as lift is. */
function measure(name) {
  const [, mined, stem, side] = name.match(/^(mined_)?(.+?)(?:_(before|after))?$/);
  const plain = stem[0].toUpperCase() + stem.slice(1).replaceAll("_", " ");
  const [title, show] = KNOWN_COLUMNS[stem] ?? [plain, figure];
  const of = (rule) => rule[name] ?? NaN;
  return {
    name,
    stem,
    title: mined ? `Mined ${title.toLowerCase()}` : side ? `${title} ${side}` : title,
    isShare: show === percent || show === points,
    isAmount: show === whole || show === money,
    of,
    text: (rule) => (Number.isNaN(of(rule)) ? "n/a" : show(of(rule))),
  };
}

const LENGTH = measure("length");
