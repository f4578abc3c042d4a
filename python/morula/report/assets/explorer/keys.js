// The ways to a cell other than clicking it: the keyboard, its name, and the links in the table of doubts.

const ZOOM_STEP = 2;

function selectCell(cell) {
  if (cell >= 0) select(lineage.nucleusNear(cell, state.t));
}

/** Up or down among the cells of the frame. With none chosen, the first. */
function stepInFrame(step) {
  const { cells, nuclei } = lineage;
  const column = lineage.nucleiAt.get(state.t).map((at) => nuclei.cell[at]).sort((a, b) => cells.row[a] - cells.row[b]);
  const beyond = column.filter((cell) => state.cell === null || step * (cells.row[cell] - cells.row[state.cell]) > 0);
  selectCell(beyond.at(step > 0 ? 0 : -1));
}

/** The doubts are in the table's order. */
function stepToDoubt(step) {
  const { length } = lineage.doubts;
  if (length) selectDoubt(((state.doubt ?? (step > 0 ? -1 : 0)) + step + length) % length);
}

function selectDoubt(doubt) {
  select(lineage.doubts[doubt].nucleus, doubt);
}

const KEYS = {
  arrowleft: () => selectCell(lineage.cells.mother[state.cell]),
  arrowright: () => selectCell(lineage.daughtersOf[state.cell]?.[0]),
  arrowup: () => stepInFrame(-1),
  arrowdown: () => stepInFrame(1),
  s: () => selectCell(lineage.sistersOf(state.cell)[0]),
  n: () => stepToDoubt(1),
  p: () => stepToDoubt(-1),
  f: () => byId("find").select(),
  escape: () => select(null),
  "+": () => tree.move(ZOOM_STEP),
  "=": () => tree.move(ZOOM_STEP),
  "-": () => tree.move(1 / ZOOM_STEP),
};

const focusTree = () => byId("tree-canvas").focus({ preventScroll: true });

// While the tree is in view the keys are its own, except that the arrows scroll a page on which nothing is chosen.
addEventListener("keydown", (event) => {
  const [key, { top, bottom }] = [event.key.toLowerCase(), byId("tree-canvas").getBoundingClientRect()];
  const inView = (top + bottom) / 2 > 0 && (top + bottom) / 2 < innerHeight;
  const scrolls = key.startsWith("arrow") && state.cell === null && !byId("explorer").contains(event.target);
  if (!inView || scrolls || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  if (event.target.matches("input, select")) return key === "escape" && focusTree();
  event.preventDefault();
  KEYS[key]();
});

// A list or slider that was used with the pointer gives the keys back. One that was reached with Tab keeps them.
let pointed = false;
byId("explorer").addEventListener("pointerdown", () => (pointed = true));
byId("explorer").addEventListener("keydown", () => (pointed = false));
byId("colouring").addEventListener("change", () => pointed && focusTree());
byId("time").addEventListener("click", focusTree);

/** The whole name in any letter case, or else its last word, such as a number. */
function findCell() {
  const wanted = byId("find").value.trim().toLowerCase();
  const names = lineage.cells.name.map((name) => name.toLowerCase());
  const cell = names.includes(wanted) ? names.indexOf(wanted) : names.findIndex((name) => name.endsWith(` ${wanted}`));
  byId("not-found").value = cell < 0 && wanted ? "No cell has this name." : "";
  if (cell < 0) return;
  selectCell(cell);
  focusTree();
}

byId("cell-names").append(...lineage.cells.name.map((name) => element("option", name)));
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  findCell();
};
byId("find").oninput = ({ inputType }) => {
  byId("not-found").value = "";
  if (!inputType || inputType === "insertReplacementText") findCell(); // It was picked from the list.
};
byId("next-doubt").hidden = !lineage.doubts.length;
byId("next-doubt").onclick = KEYS.n;
byId("zoom-in").onclick = KEYS["+"];
byId("zoom-out").onclick = KEYS["-"];
byId("zoom-reset").onclick = () => tree.move(0);

addEventListener("click", (event) => {
  const link = event.target.closest("a") ?? event.target.closest("tr")?.querySelector("a");
  const [, kind, place] = link?.hash.match(/^#(doubt|cell)-(\d+)$/) ?? [];
  if (!kind) return;
  event.preventDefault();
  (kind === "doubt" ? selectDoubt : selectCell)(Number(place));
  byId("explorer").scrollIntoView({ block: "nearest" });
  focusTree();
});
