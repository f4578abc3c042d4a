// Ties the views to one state: the colouring, the frame and the chosen cell.

const FRAME_MS = 110;

const lineage = new Lineage(JSON.parse(byId("explorer-data").textContent));
const hand = new HandFates(lineage);
const state = { colouring: null, colours: [], t: lineage.frames.at(-1), cell: null, family: null, doubt: null };
const tree = new TreeView(byId("tree-canvas"), lineage, state, select);
const embryo = lineage.nuclei.zyx && new EmbryoView(byId("embryo-canvas"), lineage, state, select);
let playing = null;

function drawFrame() {
  byId("time").value = lineage.frames.indexOf(state.t);
  byId("now").textContent = `${lineage.nucleiAt.get(state.t).length} cells at ${lineage.describeFrame(state.t)}`;
  if (!byId("image").hidden) drawImageView(lineage, state);
  showDetails(lineage, hand, state);
  tree.draw();
  embryo?.draw();
}

function drawAll() {
  showTraceKey(state);
  showTraces(lineage, state);
  drawFrame();
  showFateControls(hand, state);
}

function select(nucleus, doubt = null) {
  const cell = nucleus === null ? null : lineage.nuclei.cell[nucleus];
  const family = cell === null ? null : new Set([cell, ...lineage.ancestorsOf(cell), ...lineage.descendantsOf(cell)]);
  Object.assign(state, { cell, family, doubt, t: lineage.nuclei.t[nucleus] ?? state.t });
  if (nucleus !== null) tree.reveal(nucleus);
  drawAll();
}

function recolour() {
  const colouring = lineage.colourings[byId("colouring").selectedIndex];
  Object.assign(state, { colouring, colours: lineage.coloursFor(colouring) });
  showLegend(state);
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
  byId("image").hidden = !shown;
  showViewKey(lineage, shown);
  byId("show-image").ariaPressed = shown;
  byId("show-nuclei").ariaPressed = !shown;
  drawFrame();
}

byId("colouring").onchange = recolour;
byId("space").hidden = !embryo;
byId("views").hidden = !Object.keys(lineage.movie).length;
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
showMarksKey(lineage);
showViewKey(lineage, false);
showFates();
new ResizeObserver(drawAll).observe(byId("tree-canvas"));
