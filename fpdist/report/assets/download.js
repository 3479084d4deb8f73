// The filtered rules as a CSV file for a spreadsheet.

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** Text that a spreadsheet will not run as a formula. */
const textCell = (text) => quoted(/^\s*[=+\-@]/.test(text) ? `'${text}` : text);

/** A side as {milk, "x,y"}, like the command's CSV: behind the brace, 007 and =1+1 stay text. */
function itemsCell(names) {
  const items = names.map((name) => (/[,{}"]|^\s|\s$|^$/.test(name) ? quoted(name) : name));
  return quoted(`{${items.join(", ")}}`);
}

function download(rules) {
  const sides = (suffix, names) =>
    ["antecedent", "consequent"].map((side) => [
      side + suffix,
      (rule) => itemsCell(rule[side].map((item) => names[item])),
    ]);
  const named = DATA.labels.some((name, item) => name !== DATA.items[item]);
  const columns = [
    ...DATA.segmentCols.map((name, column) => [
      name,
      (rule) => textCell(DATA.segments[rule.segment].values[column] ?? ""),
    ]),
    ...sides("", DATA.items),
    ...(named ? sides("_names", DATA.labels) : []),
    ["antecedent_baskets", (rule) => rule.withAntecedent],
    ...MEASURES.map(({ name, of }) => [name, of]),
  ];
  const lines = [
    columns.map(([name]) => textCell(name)),
    ...rules.map((rule) => columns.map(([, cell]) => cell(rule))),
  ];
  // Excel needs the byte-order mark to read UTF-8.
  const parts = ["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)];
  const file = new Blob(parts, { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "rules.csv" }).click();
}
