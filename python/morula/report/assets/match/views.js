// One plane of the stack, and the same plane of the movie. The nuclei near it are ringed.

const KINDS = { sure: "#56b4e9", doubtful: "#ff8c1a", "set by hand": "#3ddc97", "no partner": "#b0b0b0" };
const RING_SPACINGS = 0.42;
const SEEN_SPACINGS = 0.6;
const SCALE_BAR_UM = 20;

const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

class PlaneView {
  /** `nuclei` are the ones that this view shows, and `click` gets the row of one. */
  constructor(canvas, { stained, live, planes }, nuclei, click) {
    Object.assign(this, { canvas, planes, nuclei, rings: [] });
    const gaps = stained.map((one) => Math.min(...stained.map((other) => distance(one.zyx, other.zyx) || Infinity)));
    this.spacing = gaps.sort((a, b) => a - b)[gaps.length >> 1];
    this.limits = [0, 1, 2].map((axis) => extent([...stained, ...live].map(({ zyx }) => zyx[axis])));
    this.side = Math.max(...this.limits.slice(1).map(([low, high]) => high - low)) + 1.5 * this.spacing;
    canvas.onclick = ({ offsetX, offsetY }) => {
      const hit = this.rings.filter(({ at, r }) => distance(at, [offsetX, offsetY]) <= r);
      if (hit.length) click(hit.sort((a, b) => a.away - b.away)[0].row);
    };
  }

  /** `describe(row)` gives a nucleus's kind, its text, and whether it is chosen or wanted in view. */
  async draw(z, pictures, describe) {
    const image = (this.wanted = new Image());
    if (pictures?.length) {
      image.src = pictures[clamp(Math.round((z - this.planes.corner_um[0]) / this.planes.step_um[0]), 0, pictures.length - 1)];
      await image.decode();
      if (image !== this.wanted) return;
    }
    const { pen, width } = freshPen(this.canvas);
    const scale = width / this.side;
    const pixel = (zyx) => [2, 1].map((axis) => width / 2 + (zyx[axis] - (this.limits[axis][0] + this.limits[axis][1]) / 2) * scale);
    if (image.src) {
      const { corner_um: corner, step_um: step, shape } = this.planes;
      pen.drawImage(image, ...pixel(corner.map((at, axis) => at - step[axis] / 2)), shape[2] * step[2] * scale, shape[1] * step[1] * scale);
    }
    this.rings = this.nuclei
      .map(({ zyx }, row) => ({ row, at: pixel(zyx), away: Math.abs(zyx[0] - z), r: RING_SPACINGS * this.spacing * scale, ...describe(row) }))
      .filter(({ away, chosen, wanted }) => chosen || wanted || away <= SEEN_SPACINGS * this.spacing)
      .sort((a, b) => a.chosen - b.chosen || b.away - a.away);
    for (const { at: [x, y], r, away, kind, text, chosen } of this.rings) {
      pen.setLineDash(away > SEEN_SPACINGS * this.spacing ? [3, 4] : []);
      circle(pen, x, y, r);
      if (!image.src) Object.assign(pen, { fillStyle: "#ffffff28" }).fill();
      Object.assign(pen, { strokeStyle: KINDS[kind], lineWidth: chosen ? 3.5 : 1 }).stroke();
      pen.setLineDash([]);
      Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#000", lineWidth: 4, lineJoin: "round", textAlign: "center", textBaseline: "middle" });
      pen.strokeText(text, x, y - r);
      pen.fillText(text, x, y - r);
    }
    stroke(pen, "#fff", 2, [[width - 10 - SCALE_BAR_UM * scale, width - 10], [width - 10, width - 10]]);
    Object.assign(pen, { fillStyle: "#fff", textAlign: "right" }).fillText(`${SCALE_BAR_UM} µm`, width - 10, width - 20);
  }
}
