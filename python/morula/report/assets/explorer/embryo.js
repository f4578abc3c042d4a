// The registered embryo in 3D: each nucleus of one frame as a ball of its volume.

const TURN_PER_PX = 0.01;
const SCALE_BAR_UM = 20;

class EmbryoView {
  constructor(canvas, lineage, state, select) {
    Object.assign(this, { canvas, lineage, state, yaw: 0, pitch: 0, balls: [] });
    // Percentiles, so that one stray nucleus does not shrink the embryo.
    const limits = lineage.nuclei.zyx.map((axis) => {
      const sorted = Float64Array.from(axis.filter((value) => value !== null)).sort();
      return [0.001, 0.999].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
    });
    this.middle = limits.map(([low, high]) => (low + high) / 2);
    this.reach = Math.max(...limits.map(([low, high]) => high - low)) / 2 + 16;
    followPointer(canvas, {
      drag: (dx, dy) => {
        this.yaw += dx * TURN_PER_PX;
        this.pitch = clamp(this.pitch + dy * TURN_PER_PX, -Math.PI / 2, Math.PI / 2);
        this.draw();
      },
      click: (x, y) => select(this.balls.findLast((ball) => Math.hypot(ball.x - x, ball.y - y) <= ball.r)?.nucleus ?? null),
    });
  }

  draw() {
    const { lineage: { nuclei, nucleiAt }, state, yaw, pitch } = this;
    const { pen, width, height } = freshPen(this.canvas);
    const scale = Math.min(width, height) / (2 * this.reach);
    const turned = (a, b, angle) => [a * Math.cos(angle) - b * Math.sin(angle), a * Math.sin(angle) + b * Math.cos(angle)];
    const placed = nucleiAt.get(state.t).filter((nucleus) => nuclei.zyx.every((axis) => axis[nucleus] !== null));
    this.balls = placed.map((nucleus) => {
      const [z, y, x] = nuclei.zyx.map((axis, at) => axis[nucleus] - this.middle[at]);
      const [across, behind] = turned(x, z, yaw);
      const [down, away] = turned(y, behind, pitch);
      return { nucleus, away, x: width / 2 + across * scale, y: height / 2 + down * scale, r: nuclei.radius[nucleus] * scale };
    }).sort((first, second) => second.away - first.away);

    for (const { nucleus, away, x, y, r } of this.balls) {
      const cell = nuclei.cell[nucleus];
      const light = pen.createRadialGradient(x - r / 3, y - r / 3, 0, x, y, r);
      light.addColorStop(0, "#ffffff80");
      light.addColorStop(0.7, "#ffffff00");
      light.addColorStop(1, "#00000030");
      const haze = `rgb(255 255 255 / ${clamp(0.2 + (0.35 * away) / this.reach, 0, 0.55)})`;
      pen.globalAlpha = state.family && !state.family.has(cell) ? 0.3 : 1;
      circle(pen, x, y, r);
      for (const fillStyle of [state.colours[nucleus], light, haze]) Object.assign(pen, { fillStyle }).fill();
      if (cell === state.cell) Object.assign(pen, { strokeStyle: INK, lineWidth: 2 }).stroke();
    }
    pen.globalAlpha = 1;
    stroke(pen, SOFT, 2, [[width - 10 - SCALE_BAR_UM * scale, height - 10], [width - 10, height - 10]]);
    write(pen, `${SCALE_BAR_UM} µm`, width - 10, height - 20, "right");
    write(pen, "Drag to turn", 8, height - 12, "left");
  }
}
