// The surface that a reader turns, cuts open and points at.

const TURN_PER_PIXEL = 0.008, TURN_PER_KEY = 0.15; // radians
const ZOOM_PER_KEY = 1.2, ZOOM_PER_SCROLLED_PIXEL = 1.002;
const LOOKS = { z: [[1, 0, 0], [0, 1, 0], [0, 0, 1]], y: [[1, 0, 0], [0, 0, -1], [0, 1, 0]], x: [[0, 1, 0], [0, 0, 1], [1, 0, 0]] };

const part = (name) => document.getElementById(`surface-${name}`);
const data = JSON.parse(part("data").textContent), canvas = part("canvas"), { width, height } = canvas;
const unpacked = (Type, text) => new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
const meshes = data.meshes.map((mesh) => {
  const points = unpacked(Float32Array, mesh.points), triangles = unpacked(Int32Array, mesh.triangles);
  return { points, triangles, thickness: unpacked(Float32Array, mesh.thickness), normals: normalsOf(points, triangles) };
});
const view = { turn: LOOKS.z, shift: [0, 0], scale: 1, cut: 0 };
let shown = meshes[0], picture, asked = false;

function draw() {
  asked = false;
  picture = rasterised(shown, view, width, height);
  const image = new ImageData(width, height), last = data.colours.length - 1;
  const top = part("top").valueAsNumber > 0 ? part("top").valueAsNumber : data.top_um;
  picture.values.forEach((value, pixel) => {
    if (Number.isNaN(value)) return;
    const colour = data.colours[Math.min(last, Math.round(last * value / top))];
    for (let channel = 0; channel < 3; channel++) image.data[4 * pixel + channel] = colour[channel] * picture.lights[pixel];
    image.data[4 * pixel + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const room = width / 6 / view.scale, power = 10 ** Math.floor(Math.log10(room));
  const length = power * [5, 2, 1].find((factor) => factor * power <= room);
  part("scale").style.width = `${100 * length * view.scale / width}%`;
  part("scale").textContent = length < 1000 ? `${+length.toPrecision(1)} µm` : `${length / 1000} mm`;
}

function redraw() {
  if (!asked) requestAnimationFrame(draw);
  asked = true;
}

function look(axis) {
  const reach = (row) => Math.abs(row.reduce((sum, share, at) => sum + share * data.size_um[at], 0));
  const [right, down] = view.turn = LOOKS[axis];
  view.shift = [0, 0];
  view.scale = 0.85 * Math.min(width / reach(right), height / reach(down));
  redraw();
}

function turn(sideways, downwards) {
  const mixed = (a, b, angle) => a.map((value, at) => Math.cos(angle) * value - Math.sin(angle) * b[at]);
  const [right, down, away] = view.turn, between = mixed(away, right, -sideways);
  view.turn = [mixed(right, away, sideways), mixed(down, between, downwards), mixed(between, down, -downwards)];
  redraw();
}

function zoom(factor) {
  view.scale *= factor;
  redraw();
}

canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
canvas.onpointerleave = () => { part("value").value = ""; };
canvas.onpointermove = (event) => {
  const pixels = width / canvas.clientWidth;
  if (event.buttons && event.shiftKey) {
    view.shift = [event.movementX, event.movementY].map((moved, at) => view.shift[at] + moved * pixels / view.scale);
    redraw();
  } else if (event.buttons) turn(event.movementX * TURN_PER_PIXEL, event.movementY * TURN_PER_PIXEL);
  const value = picture?.values[Math.floor(event.offsetY * pixels) * width + Math.floor(event.offsetX * pixels)];
  part("value").value = value && !event.buttons ? `${+value.toPrecision(3)} µm` : "";
};
canvas.addEventListener("wheel", (event) => {
  if (document.activeElement !== canvas) return; // A reader who is only scrolling past must not get stuck.
  event.preventDefault();
  zoom(ZOOM_PER_SCROLLED_PIXEL ** -event.deltaY);
}, { passive: false });
canvas.onkeydown = (event) => {
  const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
  if (event.ctrlKey || event.metaKey || !(arrow || steps)) return;
  event.preventDefault();
  if (arrow) turn(arrow[0] * TURN_PER_KEY, arrow[1] * TURN_PER_KEY);
  else zoom(ZOOM_PER_KEY ** steps);
};

for (const button of document.querySelectorAll("#surface [data-axis]")) button.onclick = () => look(button.dataset.axis);
data.meshes.forEach(({ name }, at) => {
  const button = part("masks").appendChild(document.createElement("button"));
  button.textContent = name;
  button.ariaPressed = at === 0;
  button.onclick = () => {
    for (const other of part("masks").children) other.ariaPressed = other === button;
    shown = meshes[at];
    redraw();
  };
});
part("masks").hidden = meshes.length < 2;
part("cut").oninput = () => { view.cut = part("cut").value / 100; redraw(); };
part("top").value = data.top_um;
part("top").oninput = redraw;
part("ramp").style.background = `linear-gradient(to right, ${data.colours.map((colour) => `rgb(${colour})`)})`;
look("z");
