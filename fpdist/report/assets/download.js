// The filtered rules as a CSV file for a spreadsheet.

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** Text that a spreadsheet will not run as a formula. */
const textCell = (text) => quoted(/^\s*[=+\-@]/.test(text) ? `'${text}` : text);

/** A side of a rule as a JSON list: no name is ambiguous there, and none starts the cell. */
const itemsCell = (names) => quoted(`[${names.map((name) => JSON.stringify(name)).join(", ")}]`);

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
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "rules.csv" }).click();
}
