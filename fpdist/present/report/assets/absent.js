// Why no rule is shown: there is none, it was left off the page, or the filters hide it.

const SEE_THEM = "To see them, write the page with a higher --rules, or read the saved result.";
const UNLISTED = DATA.unlistedItems
  ? `The page has no room to list ${counted(DATA.unlistedItems, "rare item")}.`
  : DATA.listsAllItems
    ? "An item that is in too few baskets, or was ignored, has no rules."
    : "That goes for the rows left off this page too, if there are any.";

/** In a comparison, what has not changed in one table may have in the other. */
function inOtherTable(table, items, segment) {
  const has = (other) => items.some((item) => rulesFound(other, item, SIDES, segment) > 0);
  const other = TABLES.find((each) => each !== table && has(each));
  return other && `There are ${other.noun}s with it. Choose those under Show.`;
}

/** A verdict, and its cause. */
function whyEmpty({ table, wanted, segment }) {
  const none = [`No ${table.noun} passes these filters.`];
  const leftOff = [`The ${table.noun}s were left off this page.`];
  const held = inSegment(table.rules, segment);
  const found = segment === undefined ? table.found : table.segmentRules[segment];
  const where = segment === undefined ? "" : ` in ${DATA.segments[segment].label}`;
  if (!found) return [`There is no ${table.noun}${where}.`, DATA.segments[segment]?.reason ?? ""];
  if (!held.length) return [leftOff, `There are ${whole(found)}${where}. ${SEE_THEM}`];

  for (const { text, items, sides } of wanted) {
    if (!items.length) {
      const cause = isCode(text) ? "No item has this code:" : "No item fits";
      return [none, `${cause} “${text.trim()}”. ${UNLISTED}`];
    }
    if (held.some(having({ items, sides }))) continue;
    const rules = items.reduce((sum, item) => sum + rulesFound(table, item, sides, segment), 0);
    const subject = items.length > 1 ? `an item that fits “${text.trim()}”` : spoken(items[0]);
    const side = sides.length > 1 ? "" : ` on the “${sides[0] === "antecedent" ? "if" : "then"}” side`;
    const these = `${where} with ${subject}${side}`;
    if (rules === 0) {
      const hint = inOtherTable(table, items, segment) ?? "None was left off this page.";
      return [`There is no ${table.noun}${these}.`, hint];
    }
    // A rule with two of the items would be counted twice.
    const many = items.length > 1 ? `${table.noun}s` : counted(rules, table.noun);
    if (rules > 0) return [leftOff, `The result has ${many}${these}. ${SEE_THEM}`];
  }
  return [none, held.length < found ? "Some that were left off this page may." : ""];
}
