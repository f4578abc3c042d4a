// The chosen cell: its facts, its traces, and its fate set by hand.

const TRACE_MARGIN = { left: 44, right: 10, top: 8, bottom: 32 };
const CHOSEN = "#0072b2";

function showDetails(lineage, hand, { cell, t }) {
  const details = byId("details");
  if (cell === null) {
    const traced = lineage.colourings.some((colouring) => colouring.traced);
    details.replaceChildren(
      element("h3", "Click a cell"),
      element("p", `It shows its history${traced ? " and its traces" : ""}, and its family stands out.`),
      element("p", "Scroll up on the tree to zoom in, and drag to move."),
      element("p", Object.keys(lineage.doubts).length ? "Rings mark open doubts: point at one for the reason." : ""),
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
    element("h3", `Track ${lineage.cells.track[cell]}`),
    element("p", `Label ${lineage.nuclei.label[nucleus]} at ${lineage.describeFrame(lineage.nuclei.t[nucleus])}`),
    facts,
  );
}

function showTraces(lineage, { cell, colouring }) {
  const shown = lineage.colourings.filter((each) => each.traced || (each === colouring && each.of === "nucleus"));
  const canvases = shown.map(() => element("canvas"));
  const panels = cell === null ? [] : shown.map(({ name }, place) => {
    const panel = element("div");
    panel.append(element("h4", name), canvases[place]);
    return panel;
  });
  byId("traces").replaceChildren(...panels);
  panels.forEach((_, place) => drawTrace(canvases[place], lineage, cell, shown[place].values));
}

/** The cell in colour, after its ancestors in grey and before its descendants in a paler grey. */
function drawTrace(canvas, lineage, cell, values) {
  const { pen, width, height } = freshPen(canvas);
  const points = (each) =>
    lineage.nucleiOf[each].filter((nucleus) => values[nucleus] !== null).map((at) => [lineage.nuclei.t[at], values[at]]);
  const lines = [
    ...lineage.descendantsOf(cell).map((each) => ({ points: points(each), colour: "#aab1bc", width: 1 })),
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
  for (const value of ticks(low, high, 6)) {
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
