// What the lineage's views share: sharp canvases, axes, and dragging.

const INK = "#1c2330";
const SOFT = "#5a6472";
const FAINT = "#aab1bc";
const GRID = "#eceef2";
const DRAG_PX = 4;

const byId = (id) => document.getElementById(id);

/** Users' names are only ever set as text. */
function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

function format(value) {
  if (value === null) return "no value";
  return typeof value === "number" ? String(Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(3)) : value;
}

/** Clears a canvas, and gives its pen and its size in CSS pixels. */
function freshPen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  return { pen, width, height };
}

function stroke(pen, colour, width, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.stroke();
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function write(pen, text, x, y, textAlign) {
  Object.assign(pen, { fillStyle: SOFT, textAlign, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

/** About `count` round numbers between low and high. */
function ticks(low, high, count, smallest = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), smallest, 1e-9);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => +((first + at) * step).toPrecision(10));
}

/** Grid lines from `top` to `bottom` at round times between two frames, and their names below. */
function drawTimeAxis(pen, lineage, [first, last], xOf, top, bottom) {
  const { start, step, unit, label } = lineage.clock;
  const count = (xOf(last) - xOf(first)) / 50;
  for (const time of ticks(lineage.timeOf(first), lineage.timeOf(last), count, unit === "h" ? 0 : 1)) {
    const x = xOf(time / step + start);
    stroke(pen, GRID, 1, [[x, top], [x, bottom]]);
    write(pen, time, x, bottom + 10, "center");
  }
  write(pen, label, (xOf(first) + xOf(last)) / 2, bottom + 24, "center");
}

/** Calls `drag(dx, dy)` while the pointer is held and moved, and `click(x, y)` if it was released in place. */
function followPointer(canvas, { drag, click }) {
  let held = null;
  canvas.addEventListener("pointerdown", (event) => {
    held = { x: event.clientX, y: event.clientY, moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!held) return;
    const [dx, dy] = [event.clientX - held.x, event.clientY - held.y];
    if (!held.moved && Math.hypot(dx, dy) < DRAG_PX) return;
    held = { x: event.clientX, y: event.clientY, moved: true };
    drag(dx, dy);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (held && !held.moved) click(event.offsetX, event.offsetY);
    held = null;
  });
  canvas.addEventListener("pointercancel", () => (held = null));
}
