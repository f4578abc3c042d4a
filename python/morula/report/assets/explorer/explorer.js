// Ties the views to one state: the colouring, the frame and the chosen cell.

const FRAME_MS = 110;
const MOST_KINDS = 12;
const ZOOM_STEP = 2;

const lineage = new Lineage(JSON.parse(byId("explorer-data").textContent));
const hand = new HandFates(lineage);
const state = { colouring: null, colours: [], t: lineage.frames.at(-1), cell: null, family: null };
const tree = new TreeView(byId("tree-canvas"), lineage, state, select);
const embryo = lineage.nuclei.zyx && new EmbryoView(byId("embryo-canvas"), lineage, state, select);
const filmed = Object.keys(lineage.movie).map(Number);
let playing = null;

function drawFrame() {
  byId("time").value = lineage.frames.indexOf(state.t);
  byId("now").textContent = `${lineage.nucleiAt.get(state.t).length} cells at ${lineage.describeFrame(state.t)}`;
  if (!byId("movie").hidden) byId("movie").src = lineage.movie[filmed.findLast((t) => t <= state.t) ?? filmed[0]];
  showDetails(lineage, hand, state);
  tree.draw();
  embryo?.draw();
}

function drawAll() {
  drawFrame();
  showTraces(lineage, state);
  showFateControls(hand, state);
}

function select(nucleus) {
  const cell = nucleus === null ? null : lineage.nuclei.cell[nucleus];
  const family = cell === null ? null : new Set([cell, ...lineage.ancestorsOf(cell), ...lineage.descendantsOf(cell)]);
  Object.assign(state, { cell, family, t: lineage.nuclei.t[nucleus] ?? state.t });
  if (nucleus !== null) tree.reveal(nucleus);
  drawAll();
}

function recolour() {
  const colouring = lineage.colourings[byId("colouring").selectedIndex];
  Object.assign(state, { colouring, colours: lineage.coloursFor(colouring) });
  const swatch = (background, className = "") => Object.assign(element("i"), { className, style: `background: ${background}` });
  if (colouring.kinds) {
    byId("legend").replaceChildren(...colouring.kinds.slice(0, MOST_KINDS).map(([kind, colour]) => {
      const entry = element("span", kind);
      entry.prepend(swatch(colour));
      return entry;
    }));
  } else {
    const [low, high] = colouring.limits.map((limit) => element("span", format(limit)));
    byId("legend").replaceChildren(low, swatch(`linear-gradient(to right, ${colouring.ramp})`, "ramp"), high);
  }
  drawAll();
}

/** The colouring by fate is first, where there is any fate to show. */
function showFates() {
  const { values } = hand;
  const others = lineage.colourings.filter(({ name }) => name !== "Fate");
  const fates = { name: "Fate", of: "cell", values, kinds: hand.kinds.filter(([kind]) => values.includes(kind)) };
  lineage.colourings = values.some((fate) => fate) ? [fates, ...others] : others;
  byId("colouring").replaceChildren(...lineage.colourings.map(({ name }) => element("option", name)));
  recolour();
}

function showFrame(place) {
  state.t = lineage.frames[place % lineage.frames.length];
  drawFrame();
}

function showImage(shown) {
  byId("movie").hidden = !shown;
  byId("show-image").ariaPressed = shown;
  byId("show-nuclei").ariaPressed = !shown;
  drawFrame();
}

/** Left to the mother, right to a daughter, up and down to the next cell of the frame. */
function stepToCell(event) {
  const { cells, nuclei } = lineage;
  const column = lineage.nucleiAt.get(state.t).map((at) => nuclei.cell[at]).sort((a, b) => cells.row[a] - cells.row[b]);
  const place = column.indexOf(state.cell);
  const moves = {
    ArrowLeft: cells.mother[state.cell],
    ArrowRight: lineage.daughtersOf[state.cell]?.[0],
    ArrowUp: column[place - 1],
    ArrowDown: column[place + 1],
  };
  if (event.key === "Escape") select(null);
  if (event.key in moves) event.preventDefault();
  if (moves[event.key] >= 0) select(lineage.nucleusNear(moves[event.key], state.t));
}

byId("colouring").onchange = recolour;
byId("zoom-in").onclick = () => tree.move(ZOOM_STEP);
byId("zoom-out").onclick = () => tree.move(1 / ZOOM_STEP);
byId("zoom-reset").onclick = () => tree.move(0);
byId("tree-canvas").onkeydown = stepToCell;
byId("space").hidden = !embryo;
byId("views").hidden = !filmed.length;
byId("show-nuclei").onclick = () => showImage(false);
byId("show-image").onclick = () => showImage(true);
byId("time").max = lineage.frames.length - 1;
byId("time").oninput = () => showFrame(byId("time").valueAsNumber);
byId("play").onclick = () => {
  playing = playing ? clearInterval(playing) : setInterval(() => showFrame(byId("time").valueAsNumber + 1), FRAME_MS);
  byId("play").textContent = playing ? "Pause" : "Play";
};
for (const button of byId("set-fate").children) {
  button.onclick = () => {
    hand.set(state.cell, button.value || null);
    showFates();
  };
}
byId("undo-fate").onclick = () => {
  hand.undo();
  showFates();
};
// The same report in another tab.
addEventListener("storage", ({ key }) => {
  if (key !== hand.key) return;
  hand.history = [];
  hand.load();
  showFates();
});
hand.store();
showFates();
new ResizeObserver(drawAll).observe(byId("tree-canvas"));
