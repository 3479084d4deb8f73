// Numbers and names as text. Nothing on the page is built from a string of HTML.

const $ = (selector) => document.querySelector(selector);

/** An element with these properties. Children that are strings become text nodes. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const whole = formatter({ maximumFractionDigits: 0, signDisplay: "negative" });
const onePlace = formatter({ maximumFractionDigits: 1 });
const twoPlaces = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const threeDigits = formatter({ maximumSignificantDigits: 3 });
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const money = (value) => (Math.abs(value) < 1000 ? twoPlaces : whole)(value);
const signed = (show) => (value) => `${value > 0 ? "+" : ""}${show(value)}`;

function percent(share) {
  if (share === 0) return "0%";
  if (share < 0.01) return `${(100 * share).toPrecision(2)}%`;
  // Only what always holds reads as 100%.
  return share < 1 ? `${Math.min(100 * share, 99.9).toFixed(1)}%` : "100%";
}

/** A measure of any size. */
function figure(value) {
  if (Number.isInteger(value)) return whole(value);
  return Math.abs(value) < 0.001 ? value.toExponential(1) : threeDigits(value);
}

/** Text for Plotly, which reads tags, entities and placeholders, on lines of about this width. */
function chartText(text, width, mostLines = Infinity) {
  const line = new RegExp(`\\S.{0,${width - 1}}(?:(?=\\s|$)|(?<=[-/_]))|\\S{${width}}`, "gu");
  const lines = text.match(line) ?? [];
  if (lines.length > mostLines) lines.splice(mostLines - 1, Infinity, `${lines[mostLines - 1]}…`);
  return lines.map((line) => line.replace(/[&<>%$]/g, (c) => `&#${c.charCodeAt(0)};`)).join("<br>");
}
