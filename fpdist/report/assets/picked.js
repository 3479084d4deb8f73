// What leads to the picked item, and what follows from it.

const RULES_PER_SIDE = 4;

function drawPicked({ rules, picked }) {
  $("#picked").hidden = picked === undefined;
  if (picked === undefined) return;
  $("#picked h2").textContent = label(picked);
  for (const [list, side] of [["#leads", "consequent"], ["#follows", "antecedent"]]) {
    const onSide = rules.filter((rule) => rule[side].includes(picked));
    const entries = onSide.slice(0, RULES_PER_SIDE).map((rule) => {
      const numbers =
        `${percent(rule.confidence)} of ${counted(rule.withAntecedent, "basket")}, ` +
        `lift ${twoPlaces(rule.lift)}`;
      const words = element("p", { className: "sentence" }, numbers);
      return element("li", {}, ruleChips(rule, picked), words);
    });
    const note = (text) => entries.push(element("li", { className: "hint" }, text));
    const more = onSide.length - RULES_PER_SIDE;
    if (more > 0) note(`${whole(more)} more in the table`);
    if (onSide.length === 0) note("Nothing, among this page's rules that pass the filters.");
    $(list).replaceChildren(...entries);
  }
}
