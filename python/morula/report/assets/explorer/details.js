// The chosen cell: its facts, its traces, and its fate set by hand.

const TRACE_MARGIN = { left: 44, right: 6, top: 6, bottom: 32 };
const CHOSEN = "#0072b2";
const MOST_DOUBTS = 3;

function showDetails(lineage, hand, { cell, t, doubt }) {
  const details = byId("details");
  if (cell === null) {
    details.replaceChildren(
      element("h3", "Click a cell"),
      element("p", "Its facts and relatives are shown here, and its family stands out in the tree."),
      element("p", lineage.doubts.length ? "Rings and squares mark open doubts: point at one for the reason." : ""),
    );
    return;
  }
  const nucleus = lineage.nucleusNear(cell, t);
  const facts = element("dl");
  for (const { name, of, values, remarks } of lineage.colourings) {
    if (of !== "cell" || values[cell] === null) continue;
    if (name === "Confidence of fate" && hand.touched.has(cell)) continue;
    const manual = name === "Fate" && values[cell] === hand.holding(cell) ? " (set by hand)" : "";
    facts.append(element("dt", name), element("dd", format(values[cell]) + manual + (remarks?.[cell] ?? "")));
  }
  details.replaceChildren(
    element("h3", lineage.cells.name[cell]),
    element("p", `Label ${lineage.nuclei.label[nucleus]} at ${lineage.describeFrame(lineage.nuclei.t[nucleus])}`),
    ...doubtsShown(lineage, cell, doubt),
    relativesShown(lineage, cell),
    facts,
  );
}

/** The chosen doubt alone, or else the cell's first few. */
function doubtsShown({ doubts, doubtsOf }, cell, chosen) {
  const own = chosen === null ? doubtsOf[cell] : [chosen];
  const lines = own.slice(0, MOST_DOUBTS).map((doubt) => `Doubt ${doubt + 1} of ${doubts.length}, frame ${doubts[doubt].t}: ${doubts[doubt].reason}`);
  if (own.length > MOST_DOUBTS) lines.push(`And ${own.length - MOST_DOUBTS} more.`);
  return lines.map((line) => Object.assign(element("p", line), { className: "doubt" }));
}

function relativesShown(lineage, cell) {
  const list = Object.assign(element("dl"), { id: "relatives" });
  const kinds = { Mother: lineage.ancestorsOf(cell).slice(0, 1), Sister: lineage.sistersOf(cell), Daughters: lineage.daughtersOf[cell] };
  for (const [kind, cells] of Object.entries(kinds)) {
    const links = element("dd", cells.length ? "" : "not seen");
    links.append(...cells.map((each) => Object.assign(element("a", lineage.cells.name[each]), { href: `#cell-${each}` })));
    list.append(element("dt", kind), links);
  }
  return list;
}

function showTraces(lineage, { cell, colouring }) {
  const shown = lineage.colourings.filter((each) => each.traced || (each === colouring && each.of === "nucleus"));
  const canvases = shown.map(() => element("canvas"));
  const panels = cell === null ? [] : shown.map(({ name }, place) => {
    const panel = element("div");
    panel.append(Object.assign(element("h4", name), { title: name }), canvases[place]);
    return panel;
  });
  byId("history").hidden = !shown.length;
  byId("traces").replaceChildren(...panels);
  panels.forEach((_, place) => drawTrace(canvases[place], lineage, cell, shown[place].values));
}

/** The cell in colour, after its ancestors in grey and before its descendants in a paler grey. */
function drawTrace(canvas, lineage, cell, values) {
  const { pen, width, height } = freshPen(canvas);
  const points = (each) =>
    lineage.nucleiOf[each].filter((nucleus) => values[nucleus] !== null).map((at) => [lineage.nuclei.t[at], values[at]]);
  const lines = [
    ...lineage.descendantsOf(cell).map((each) => ({ points: points(each), colour: FAINT, width: 1 })),
    ...lineage.ancestorsOf(cell).map((each) => ({ points: points(each), colour: SOFT, width: 1.2 })),
    { points: points(cell), colour: CHOSEN, width: 2.2 },
  ];
  const all = lines.flatMap((line) => line.points);
  if (!all.length) return write(pen, "Not measured", width / 2, height / 2, "center");
  const padded = ([low, high]) => [low - (0.05 * (high - low) || 1), high + (0.05 * (high - low) || 1)];
  const [[first, last], [low, high]] = [0, 1].map((axis) => padded(extent(all.map((point) => point[axis]))));
  const { left, right, top, bottom } = TRACE_MARGIN;
  const xOf = (t) => left + ((t - first) / (last - first)) * (width - left - right);
  const yOf = (value) => height - bottom - ((value - low) / (high - low)) * (height - top - bottom);
  drawTimeAxis(pen, lineage, [first, last], xOf, top, height - bottom);
  for (const value of ticks(low, high, height / 25)) {
    stroke(pen, GRID, 1, [[left, yOf(value)], [width - right, yOf(value)]]);
    write(pen, value, left - 5, yOf(value), "right");
  }
  Object.assign(pen, { lineJoin: "round", lineCap: "round" });
  for (const line of lines) {
    const path = line.points.map(([t, value]) => [xOf(t), yOf(value)]);
    stroke(pen, line.colour, line.width, path.length === 1 ? [path[0], [path[0][0] + 1, path[0][1]]] : path);
  }
}

function showFateControls(hand, { cell }) {
  byId("set-fate").hidden = cell === null;
  for (const button of byId("set-fate").children) button.ariaPressed = Boolean(button.value) && button.value === hand.of(cell);
  byId("clear-fate").disabled = !hand.of(cell);
  byId("undo-fate").hidden = !hand.history.length;
  byId("save").hidden = !hand.changes.size;
  Object.assign(byId("save-fates"), {
    download: hand.file,
    href: `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${hand.text}`)}`,
    textContent: `Save ${hand.file}`,
  });
  byId("changed").textContent = `${hand.changes.size} ${hand.changes.size === 1 ? "change is" : "changes are"}`;
  byId("save-where").textContent = hand.file === "fates.csv" ? "into the results folder" : "beside the lineage file";
}
