// The filtered rules as a CSV file for a spreadsheet.

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** Text that a spreadsheet will not run as a formula. */
const textCell = (text) => quoted(/^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text);

/** A side as {milk, "x,y"}, like the command's CSV: behind the brace, 007 and =1+1 stay text. */
function itemsCell(names) {
  const items = names.map((name) => (/[,{}"]|^\s|\s$|^$/.test(name) ? quoted(name) : name));
  return quoted(`{${items.join(", ")}}`);
}

function download({ table, rules }) {
  const sides = (suffix, names) =>
    (table.oneSided ? ["items"] : SIDES).map((side) => [
      side + suffix,
      (rule) => itemsCell(rule[side].map((item) => names[item])),
    ]);
  const own = new Map([
    ...sides("", DATA.items),
    ...(DATA.named ? sides("_names", DATA.labels) : []),
    ...[...table.columns].map(([name, { of }]) => [name, (r) => (Number.isNaN(of(r)) ? "" : of(r))]),
    ...(table.outcomes ? [["outcome", (rule) => textCell(rule.outcome)]] : []),
  ]);
  const segments = DATA.segmentCols.map((name, column) => [
    own.has(name) ? `segment_${name}` : name,
    (rule) => textCell(DATA.segments[rule.segment].values[column] ?? ""),
  ]);
  const columns = [...segments, ...own];
  const lines = [
    columns.map(([name]) => textCell(name)),
    ...rules.map((rule) => columns.map(([, cell]) => cell(rule))),
  ];
  // Excel needs the byte-order mark to read UTF-8.
  const parts = ["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)];
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  element("a", { href, download: table.oneSided ? "itemsets.csv" : "rules.csv" }).click();
}
