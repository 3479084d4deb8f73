// The page's tables of rules, and how they are filtered and sorted.

const SIDES = ["antecedent", "consequent"];

/** One of `DATA.tables` with a rule for each row, and all that its kind says of it. */
function openTable(stored) {
  const kind = KINDS[stored.kind];
  const rules = stored.segment.map((segment, row) => {
    const rule = { row, segment, antecedent: stored.antecedent[row], consequent: stored.consequent[row] };
    for (const [name, values] of stored.columns) rule[name] = values[row];
    rule.items = [...rule.antecedent, ...rule.consequent];
    rule.length = rule.items.length;
    Object.assign(rule, kind.derived(rule));
    rule.outcome = kind.outcomes?.[kind.outcome(rule)];
    return rule;
  });
  const names = [...stored.columns.map(([name]) => name), ...Object.keys(kind.derived({}))];
  const columns = new Map(names.map((name) => [name, measure(name)]));
  const present = (wanted) => wanted.flatMap((name) => columns.get(name) ?? []);
  return {
    ...kind,
    name: stored.kind,
    found: stored.found,
    rules,
    columns,
    main: present(kind.main),
    more: present(stored.shown.filter((name) => !kind.main.includes(name))),
    floors: kind.floors.filter((name) => columns.has(name)),
    lead: present(kind.leads)[0],
    itemRules: new Map(stored.itemRules.map(([segment, item, ...counts]) => [`${segment} ${item}`, counts])),
    segmentRules: stored.segmentRules,
  };
}

const TABLES = DATA.tables.map(openTable);

/** How many rules of the whole result have the item on one of these sides. NaN if not known. */
function rulesFound(table, item, sides, segment) {
  const unlisted = segment === undefined || DATA.listsEverySegmentItem ? 0 : NaN;
  const counts = table.itemRules.get(`${segment ?? null} ${item}`) ?? [unlisted, unlisted];
  return sides.reduce((sum, side) => sum + counts[SIDES.indexOf(side)], 0);
}

/** A test of a rule: whether it has one of the items on one of the sides. */
function having({ items, sides }) {
  const wanted = new Set(items);
  return (rule) => sides.some((side) => rule[side].some((item) => wanted.has(item)));
}

const inSegment = (rules, segment) =>
  segment === undefined ? rules : rules.filter((rule) => rule.segment === segment);

/** The rules that pass. `ranges` are [measure, least, most], with NaN for an open end. */
function filtered(table, { wanted, segment, level, outcome, ranges }) {
  const tests = wanted.map(having);
  for (const [{ of }, least, most] of ranges) {
    if (!Number.isNaN(least)) tests.push((rule) => of(rule) >= least);
    if (!Number.isNaN(most)) tests.push((rule) => of(rule) <= most);
  }
  if (level) tests.push((rule) => rule.items.every((item) => levelOf(item) === level));
  if (outcome) tests.push((rule) => rule.outcome === outcome);
  return inSegment(table.rules, segment).filter((rule) => tests.every((test) => test(rule)));
}

/** How much a rule weighs by a measure, which is by default the one that leads the table. */
function weight(table, rule, { name, of } = table.lead) {
  return table.eitherWay?.includes(name) ? Math.abs(of(rule)) : of(rule);
}

/** Rules without a value come last. Among equals, the more telling and then the shorter lead. */
function sorted(table, rules, by = table.lead, descending = true) {
  const sign = descending ? -1 : 1;
  return [...rules].sort((a, b) => {
    const [x, y] = [weight(table, a, by), weight(table, b, by)];
    return (
      Number.isNaN(x) - Number.isNaN(y) ||
      sign * (x - y) ||
      weight(table, b) - weight(table, a) ||
      a.length - b.length ||
      b.confidence - a.confidence ||
      a.row - b.row
    );
  });
}
