// Ties the two pictures and the choices to one state: the chosen stained nucleus, and the depth.

const data = JSON.parse(byId("match-data").textContent);
const { stained, live, planes } = data;
const choices = new Choices(data);
const stackView = new PlaneView(byId("match-stack"), data, stained, choose);
const movieView = new PlaneView(byId("match-movie"), data, live, decide);
const chance = (row, cell = stained[row].owner) => stained[row].chances[cell] ?? 0;
const percent = (share) => (share > 0.99 ? "> 99%" : share < 0.01 ? "< 1%" : `${Math.round(100 * share)}%`);
const order = [...stained.keys()].sort((a, b) => chance(a) - chance(b));
let chosen = order[0];

function kindOf(row) {
  if (choices.pin(row) !== null) return "set by hand";
  return chance(row) < data.sure ? "doubtful" : choices.owner(row) === NOBODY ? "no partner" : "sure";
}

/** Both pictures show the movie's labels, so that a pair has one number. */
function drawViews() {
  const z = byId("match-depth").valueAsNumber;
  byId("match-z").value = `${Math.round(z)} µm`;
  stackView.draw(z, planes?.stack[byId("match-channel").value], (row) => (
    { kind: kindOf(row), text: live[choices.owner(row)]?.label ?? "–", chosen: row === chosen }
  ));
  movieView.draw(z, planes?.movie, (cell) => {
    const [row] = choices.ownedBy(cell);
    const kind = row === undefined ? "no partner" : kindOf(row);
    return { kind, text: live[cell].label, chosen: cell === choices.owner(chosen), wanted: chance(chosen, cell) >= 0.01 };
  });
}

function option(cell) {
  const far = cell === NOBODY ? "" : `, ${Math.round(distance(live[cell].zyx, stained[chosen].zyx))} µm off`;
  const button = element("button", cell === NOBODY ? "No cell of the movie" : `${live[cell].label}: ${live[cell].name}${far}`);
  button.append(element("b", cell === choices.pin(chosen) ? "by hand" : percent(chance(chosen, cell))));
  const state = { ariaPressed: cell === choices.owner(chosen), disabled: !choices.hasRoom(cell, chosen) };
  return Object.assign(button, state, { value: live[cell]?.label ?? "none", onclick: () => decide(cell) });
}

function showChosen() {
  const [owner, { label, chances, stains }] = [choices.owner(chosen), stained[chosen]];
  byId("match-list").replaceChildren(...order.map((row) => {
    const state = choices.pin(row) === null ? `${percent(chance(row))} sure` : "set by hand";
    return new Option(`${stained[row].label}: ${state}`, row, false, row === chosen);
  }));
  byId("match-title").textContent = `Which cell is stained nucleus ${label}?`;
  byId("match-stains").textContent = Object.entries(stains).map(([name, odds]) => `${name} ${odds > 0 ? "positive" : "negative"}`).join(", ");
  const cells = new Set([...Object.keys(chances).map(Number), owner]);
  byId("match-options").replaceChildren(...[...cells].sort((a, b) => chance(chosen, b) - chance(chosen, a)).map(option));
  const others = owner === NOBODY ? [] : choices.ownedBy(owner).filter((row) => row !== chosen);
  byId("match-shared").textContent = others.length
    ? `Stained nucleus ${others.map((row) => stained[row].label).join(" and ")} has this cell too, as if it had divided.` : "";
  Object.assign(byId("match-tree"), { hidden: owner === NOBODY, href: `#cell-${live[owner]?.cell}` });
  byId("match-clear").hidden = choices.pin(chosen) === null;
  byId("match-next").disabled = !order.some((row) => row !== chosen && kindOf(row) === "doubtful");
  byId("match-unsaved").hidden = !choices.changes.size;
  byId("match-count").textContent = `${choices.changes.size} ${choices.changes.size === 1 ? "change is" : "changes are"}`;
  Object.assign(byId("match-save"), {
    download: data.file.name,
    href: `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${choices.text}`)}`,
    textContent: `Save ${data.file.name}`,
  });
  drawViews();
}

function choose(row) {
  chosen = row;
  byId("match-depth").value = stained[row].zyx[0];
  showChosen();
}

function decide(cell) {
  if (cell === null || choices.hasRoom(cell, chosen)) choices.set(chosen, cell);
  showChosen();
}

function ringEntry(text, style) {
  const entry = element("span", text);
  entry.prepend(Object.assign(element("i"), { style }));
  return entry;
}

byId("match-key").append(
  ...Object.entries(KINDS).map(([kind, colour]) => ringEntry(kind, `color: ${colour}`)),
  ringEntry("thick: chosen", "border-width: 4px"),
  ringEntry("dashed: in another plane", "border: 1px dashed"),
  element("span", "A pair has the same number in both pictures: its label in the movie."),
);
byId("match-channels").hidden = !planes;
byId("match-channel").append(...Object.keys(planes?.stack ?? {}).map((name) => new Option(name, name)));
[byId("match-depth").min, byId("match-depth").max] = stackView.limits[0];
byId("match-depth").oninput = byId("match-channel").onchange = drawViews;
byId("match-list").onchange = () => choose(Number(byId("match-list").value));
byId("match-next").onclick = () => {
  const place = order.indexOf(chosen);
  choose([...order.slice(place + 1), ...order].find((row) => kindOf(row) === "doubtful"));
};
byId("match-clear").onclick = () => decide(null);
choose(chosen);
new ResizeObserver(drawViews).observe(byId("match-stack"));
