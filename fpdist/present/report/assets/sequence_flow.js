// The flow diagram: a tree of the commonest patterns that begin, or end, with a chosen step.

const BRANCHES = [5, 2, 2]; // of a box, by its distance from the chosen step
const FLOW = { width: 1200, box: 205, row: 46, height: 38, widestBand: 30, letters: 30 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** All the paths of a segment as one tree, read from their first steps or from their last. */
function pathTree(segment, backwards) {
  const root = { children: new Map() };
  for (const path of DATA.paths.filter((each) => each.segment === segment)) {
    let node = root;
    for (const step of backwards ? [...path.steps].reverse() : path.steps) {
      const key = step.join();
      if (!node.children.has(key)) node.children.set(key, { key, step, weight: 0, children: new Map() });
      node = node.children.get(key);
      // A result need not have a pattern's beginning, which is then drawn without a count.
      node.weight = Math.max(node.weight, path.freq);
    }
    node.freq = path.freq;
  }
  return root;
}

const byWeight = (node) => [...node.children.values()].sort((a, b) => b.weight - a.weight);

/** The boxes to draw. Each leaf has a row, and any other box is level with its branches. */
function layOut(root) {
  const boxes = [];
  let rows = 0;
  function place(node, depth, parent) {
    const box = { node, depth, parent };
    boxes.push(box);
    const branches = byWeight(node).slice(0, BRANCHES[depth] ?? 0);
    const placed = branches.map((child) => place(child, depth + 1, box));
    box.row = placed.length ? (placed[0].row + placed.at(-1).row) / 2 : rows++;
    return box;
  }
  place(root, 0, null);
  return { boxes, rows };
}

function drawFlow(root, backwards, pick) {
  const { boxes, rows } = layOut(root);
  const stride = (FLOW.width - FLOW.box - 2) / BRANCHES.length;
  const left = (box) => 1 + stride * (backwards ? BRANCHES.length - box.depth : box.depth);
  const middle = (box) => FLOW.row * (box.row + 0.5);

  const bands = boxes.slice(1).map((box) => {
    const [from, to] = backwards ? [box, box.parent] : [box.parent, box];
    const [x0, y0, x1, y1] = [left(from) + FLOW.box, middle(from), left(to), middle(to)];
    const d = `M${x0},${y0} C${(x0 + x1) / 2},${y0} ${(x0 + x1) / 2},${y1} ${x1},${y1}`;
    const width = Math.max((FLOW.widestBand * box.node.weight) / root.weight, 1.5);
    return shape("path", { d, "stroke-width": width });
  });
  const labelled = boxes.map((box) => {
    const { step, freq, key } = box.node;
    const name = [...stepText(step)];
    const short = name.length > FLOW.letters ? [...name.slice(0, FLOW.letters - 1), "…"] : name;
    const before = box.parent?.node.freq;
    const share = freq && before && !backwards ? ` · ${percent(freq / before)}` : "";
    const group = shape(
      "g",
      { transform: `translate(${left(box)},${middle(box) - FLOW.height / 2})` },
      shape("title", {}, name.join("")),
      shape("rect", { width: FLOW.box, height: FLOW.height, rx: 6 }),
      shape("text", { x: 8, y: 16, class: "name" }, short.join("")),
      shape("text", { x: 8, y: 31, class: "count" }, freq ? counted(freq, DATA.holder) + share : ""),
    );
    if (!box.parent) group.classList.add("root");
    else pick(group, key);
    return group;
  });
  $("#flow").setAttribute("viewBox", `0 0 ${FLOW.width} ${FLOW.row * rows}`);
  $("#flow").replaceChildren(...bands, ...labelled);
}

function showFlow(wanted) {
  const form = $("#flow-form").elements;
  const backwards = form.way.value === "to";
  const tree = pathTree(Number(form.segment.value), backwards);
  const starts = byWeight(tree);
  const root = tree.children.get(wanted) ?? starts.find((node) => node.children.size) ?? starts[0];
  form.start.replaceChildren(...starts.map(({ step, key }) => new Option(stepText(step), key)));
  $("#flow-empty").hidden = root?.children.size > 0;
  if (!root) return $("#flow").replaceChildren();
  form.start.value = root.key;
  drawFlow(root, backwards, (group, key) => {
    if (!tree.children.has(key)) return;
    group.setAttribute("tabindex", 0);
    group.setAttribute("role", "button");
    group.onclick = () => showFlow(key);
    group.onkeydown = (event) => event.key === "Enter" && showFlow(key);
  });
}

function startFlow() {
  $("#flow-form").onchange = () => showFlow($("#flow-form").elements.start.value);
  showFlow();
}
