// What leads to the picked item, and what follows from it.

function drawPicked({ table, rules, picked, segment }) {
  $("#picked").hidden = picked === undefined || Boolean(table.oneSided);
  if ($("#picked").hidden) return;
  $("#picked h2").textContent = label(picked);
  drawOwnChanges(picked, segment);
  for (const [list, side] of [["#leads", "consequent"], ["#follows", "antecedent"]]) {
    const onSide = having({ items: [picked], sides: [side] });
    const passing = rules.filter(onSide);
    const entries = passing.slice(0, DATA.rulesPerSide).map((rule) => {
      const numbers = element("p", { className: "sentence" }, table.brief(rule));
      return element("li", {}, ruleChips(rule, picked), numbers);
    });

    const held = inSegment(table.rules, segment).filter(onSide).length;
    const found = rulesFound(table, picked, [side], segment);
    const notes = [
      [passing.length - entries.length, "more in the table"],
      [held - passing.length, "hidden by the filters"],
      [found - held, "left off this page"],
    ].flatMap(([number, words]) => (number > 0 ? `${whole(number)} ${words}` : []));
    if (!held && !notes.length) notes.push(found === 0 ? table.noneAtAll : "None on this page.");
    if (notes.length) entries.push(element("li", { className: "hint" }, notes.join(" · ")));
    $(list).replaceChildren(...entries);
  }
}

/** In a comparison, an item's own share of the baskets may have changed though no rule has. */
function drawOwnChanges(item, segment) {
  const table = TABLES.find(({ oneSided }) => oneSided);
  const isAlone = ({ items }) => items.length === 1 && items[0] === item;
  const changes = table ? sorted(table, inSegment(table.rules, segment).filter(isAlone)) : [];
  const lines = changes.slice(0, DATA.rulesPerSide).map((change) => table.sentence(change));
  const more = changes.length - lines.length;
  if (more) lines.push(`It changed in ${counted(more, "more segment")}.`);
  $("#own-changes").replaceChildren(...lines.map((line) => element("p", {}, line)));
}
