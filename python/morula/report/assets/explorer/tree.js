// The zoomable tree. Frames run from left to right, and each cell has its row.

const MARGIN = { left: 16, right: 16, top: 12, bottom: 36 };
const REACH_PX = 10;
const VEIL = "rgb(255 255 255 / 0.68)";
const MARK_REACH_PX = 5;
const CHOSEN_DOUBT = "#b34700";
const FEWEST_ROWS = 3;
const FEWEST_FRAMES = 8;

class TreeView {
  constructor(canvas, lineage, state, select) {
    Object.assign(this, { canvas, lineage, state });
    const { start, end, row } = lineage.cells;
    this.whole = { t: [extent(start)[0] - 0.5, extent(end)[1]], row: [-1, extent(row)[1] + 1] };
    this.view = this.whole;
    followPointer(canvas, {
      drag: (dx, dy) => this.move(1, -dx, -dy),
      click: (x, y) => {
        const doubt = this.doubtsAt(x, y)[0];
        select(lineage.doubts[doubt]?.nucleus ?? this.nucleusAt(x, y), doubt);
      },
    });
    canvas.addEventListener("wheel", (event) => {
      // The wheel alone scrolls the page. A pinch on a trackpad comes with Ctrl too.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.move(Math.exp(clamp(-event.deltaY / 100, -0.4, 0.4)), 0, 0, event.offsetX, event.offsetY);
    }, { passive: false });
    canvas.addEventListener("pointermove", (event) => this.showTip(event));
    canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
    this.zoom = 1;
  }

  get box() {
    const { clientWidth, clientHeight } = this.canvas;
    return { t: [MARGIN.left, clientWidth - MARGIN.right], row: [MARGIN.top, clientHeight - MARGIN.bottom] };
  }

  /** From frames or rows to pixels. */
  scale(axis) {
    const [[from, to], [low, high]] = [this.box[axis], this.view[axis]];
    return (value) => from + ((value - low) / (high - low)) * (to - from);
  }

  /** Zooms by a factor around a point, and pans by so many pixels. Rows open faster than time, as they are denser. */
  move(factor, dx = 0, dy = 0, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const span = ([low, high]) => high - low;
    const most = Math.max(span(this.whole.row) / FEWEST_ROWS, (span(this.whole.t) / FEWEST_FRAMES) ** 1.5, 2);
    this.zoom = clamp(this.zoom * factor, 1, most);
    const along = (axis, zoom, least, at, shift) => {
      const [whole, box, view] = [this.whole[axis], this.box[axis], this.view[axis]];
      const size = Math.min(Math.max(span(whole) / zoom, least), span(whole));
      const share = (at - box[0]) / span(box);
      const low = view[0] + share * (span(view) - size) + (shift * size) / span(box);
      const kept = clamp(low, whole[0], whole[1] - size);
      return [kept, kept + size];
    };
    this.view = { t: along("t", this.zoom ** (2 / 3), 1, x, dx), row: along("row", this.zoom, FEWEST_ROWS, y, dy) };
    this.draw();
  }

  /** Pans, if need be, so that a nucleus is in view. */
  reveal(nucleus) {
    const { t, cell } = this.lineage.nuclei;
    const shift = (axis, value) => {
      const [at, [from, to]] = [this.scale(axis)(value), this.box[axis]];
      return at < from || at > to ? at - (from + to) / 2 : 0;
    };
    this.move(1, shift("t", t[nucleus]), shift("row", this.lineage.cells.row[cell[nucleus]]));
  }

  /** A doubt stands on its cell's line, as near to its own frame as that reaches. */
  placeOf(doubt) {
    const { cells, nuclei, doubts } = this.lineage;
    const cell = nuclei.cell[doubts[doubt].nucleus];
    return [this.scale("t")(clamp(doubts[doubt].t, cells.start[cell], cells.end[cell])), this.scale("row")(cells.row[cell])];
  }

  /** The nearest first. */
  doubtsAt(x, y) {
    const distances = this.lineage.doubts.map((_, doubt) => this.placeOf(doubt)).map(([across, down]) => Math.hypot(across - x, down - y));
    return [...distances.keys()].filter((doubt) => distances[doubt] <= MARK_REACH_PX).sort((a, b) => distances[a] - distances[b]);
  }

  nucleusAt(x, y) {
    const { cells } = this.lineage;
    const [xOf, yOf] = [this.scale("t"), this.scale("row")];
    let [nearest, least] = [null, REACH_PX];
    cells.row.forEach((row, cell) => {
      const distance = Math.hypot(yOf(row) - y, x - clamp(x, xOf(cells.start[cell]), xOf(cells.end[cell])));
      if (distance < least) [nearest, least] = [cell, distance];
    });
    return nearest === null ? null : this.lineage.nucleusNear(nearest, (x - xOf(0)) / (xOf(1) - xOf(0)));
  }

  showTip({ offsetX: x, offsetY: y, buttons }) {
    const { lineage, state } = this;
    const [tip, doubt] = [byId("tip"), lineage.doubts[this.doubtsAt(x, y)[0]]];
    const nucleus = buttons ? null : (doubt?.nucleus ?? this.nucleusAt(x, y));
    tip.hidden = nucleus === null;
    this.canvas.style.cursor = tip.hidden ? "" : "pointer";
    if (tip.hidden) return;
    const measured = lineage.nucleiOf[lineage.nuclei.cell[nucleus]]
      .findLast((each) => each <= nucleus && lineage.valueOf(state.colouring, each) !== null) ?? nucleus;
    tip.textContent = [
      `${lineage.cells.name[lineage.nuclei.cell[nucleus]]}, label ${lineage.nuclei.label[nucleus]} at ${lineage.describeFrame(lineage.nuclei.t[nucleus])}`,
      `${state.colouring.name}: ${format(lineage.valueOf(state.colouring, measured))}`
        + (measured === nucleus ? "" : ` in frame ${lineage.nuclei.t[measured]}`),
      doubt?.reason ?? "",
    ].join("\n").trim();
    tip.style.left = `${Math.max(0, Math.min(x + 14, this.canvas.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${y + 16}px`;
  }

  draw() {
    const { lineage, state, box } = this;
    const { cells, nuclei } = lineage;
    const { pen, width } = freshPen(this.canvas);
    const [xOf, yOf] = [this.scale("t"), this.scale("row")];
    const thickness = clamp((yOf(1) - yOf(0)) * 0.55, 0.7, 6);
    this.canvas.dataset.zoom = this.zoom.toFixed(2);
    drawTimeAxis(pen, lineage, this.view.t, xOf, ...box.row);
    pen.rect(0, 0, width, box.row[1]);
    pen.clip();

    const drawCell = (cell) => {
      const [y, own, mother] = [yOf(cells.row[cell]), lineage.nucleiOf[cell], cells.mother[cell]];
      let left = xOf(cells.start[cell]);
      if (mother >= 0) stroke(pen, state.colours[own[0]], Math.min(thickness, 1.5), [[left, yOf(cells.row[mother])], [left, y]]);
      if (cell === state.cell) {
        pen.fillStyle = INK;
        pen.fillRect(left - 1.5, y - thickness / 2 - 1.5, xOf(cells.end[cell]) - left + 3, thickness + 3);
      }
      own.forEach((nucleus, place) => {
        const next = own[place + 1];
        if (state.colours[next] === state.colours[nucleus]) return;
        const right = xOf(nuclei.t[next] ?? cells.end[cell]);
        pen.fillStyle = state.colours[nucleus];
        pen.fillRect(left - 0.5, y - thickness / 2, right - left + 1, thickness);
        left = right;
      });
    };
    cells.row.forEach((_, cell) => drawCell(cell));
    if (state.family) {
      Object.assign(pen, { fillStyle: VEIL }).fillRect(0, 0, width, box.row[1]);
      state.family.forEach(drawCell);
    }
    if (nuclei.zyx) stroke(pen, FAINT, 1, [[xOf(state.t), 0], [xOf(state.t), box.row[1]]]);
    lineage.doubts.forEach(({ own }, doubt) => {
      const [[x, y], chosen] = [this.placeOf(doubt), doubt === state.doubt];
      const half = thickness / 2 + (chosen ? 6 : 2.5);
      Object.assign(pen, { strokeStyle: chosen ? CHOSEN_DOUBT : INK, lineWidth: chosen ? 2.5 : 1 });
      circle(pen, x, y, half);
      if (own) pen.stroke();
      else pen.strokeRect(x - half, y - half, 2 * half, 2 * half);
    });
  }
}
