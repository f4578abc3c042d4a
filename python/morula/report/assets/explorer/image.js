// The registered image of one frame, with a ring around the chosen cell, or around its family where it is not alive.

const RING_GAP_PX = 4;

function drawImageView({ movie, camera, nuclei, nucleiAt }, state) {
  const filmed = Object.keys(movie).map(Number);
  const t = filmed.findLast((each) => each <= state.t) ?? filmed[0];
  byId("movie").src = movie[t];
  const { pen, width, height } = freshPen(byId("mark-canvas"));
  const scale = Math.min(width, height) / camera.side;
  for (const nucleus of nucleiAt.get(t) ?? []) {
    if (!state.family?.has(nuclei.cell[nucleus])) continue;
    const [y, x] = [1, 2].map((axis) => (nuclei.zyx[axis][nucleus] - camera.middle[axis]) * scale);
    const lineWidth = nuclei.cell[nucleus] === state.cell ? 2.5 : 1;
    circle(pen, width / 2 + x, height / 2 + y, nuclei.radius[nucleus] * scale + RING_GAP_PX);
    Object.assign(pen, { strokeStyle: "#000", lineWidth: lineWidth + 2 }).stroke();
    Object.assign(pen, { strokeStyle: "#fff", lineWidth }).stroke();
  }
}
