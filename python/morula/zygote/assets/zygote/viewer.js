// Draws one frame with its outlines.

const data = JSON.parse(document.getElementById("zygote-data").textContent);
const part = (name) => document.getElementById(`zygote-${name}`);

// The bits are those that `zygote/film.py` sets. Of the zona's edges, the part beside hidden zona is left out.
const HIDDEN = 8;
const OUTLINES = [
  { name: "Hidden zona", colour: "#8c8c8c", bits: [HIDDEN] },
  { name: "Zona", colour: "#e69f00", bits: [1, 2], except: HIDDEN },
  { name: "Cytoplasm", colour: "#56b4e9", bits: [4] },
  { name: "Pronuclei", colour: "#f58ac4", bits: [16, 32, 64, 128] },
];
const SCALE_BAR_UM = 20;

function swatch(colour, text) {
  const [label, line] = [document.createElement("span"), document.createElement("i")];
  line.style.background = colour;
  label.append(line, text);
  return label;
}

function areasOf(picture) {
  const [runs, areas] = [atob(picture.areas), new Uint8Array(picture.shape[0] * picture.shape[1])];
  for (let run = 0, at = 0; run < runs.length; run += 2) {
    areas.fill(runs.charCodeAt(run), at, (at += runs.charCodeAt(run + 1)));
  }
  return areas;
}

// Marching squares: in each square of four pixels, join the middles of the sides that the edge crosses.
function traceEdge(context, areas, [height, width], bit, except) {
  const MIDDLES = [[1, 0.5], [1.5, 1], [1, 1.5], [0.5, 1]];
  for (let y = 0; y < height - 1; y++) {
    for (let x = 0, at = y * width; x < width - 1; x++, at++) {
      const [a, b, c, d] = [areas[at], areas[at + 1], areas[at + width + 1], areas[at + width]];
      if (!(((a | b | c | d) ^ (a & b & c & d)) & bit) || (a | b | c | d) & except) continue;
      const sides = [a ^ b, b ^ c, c ^ d, d ^ a];
      MIDDLES.filter((_, side) => sides[side] & bit).forEach(([across, down], end) =>
        context[end % 2 ? "lineTo" : "moveTo"](x + across, y + down),
      );
    }
  }
}

let wanted;

async function drawPicture(picture, withOutlines) {
  const image = (wanted = new Image());
  image.src = `data:image/jpeg;base64,${picture.jpeg}`;
  await image.decode();
  if (image !== wanted) return;
  const canvas = part("picture");
  const context = canvas.getContext("2d");
  const zoom = canvas.width / Math.max(...picture.shape);
  context.reset();
  context.scale(zoom, zoom);
  context.drawImage(image, 0, 0);
  Object.assign(context, { lineWidth: 2.6 / zoom, lineCap: "round" });
  const areas = areasOf(picture);
  for (const { colour, bits, except = 0 } of withOutlines ? OUTLINES : []) {
    context.beginPath();
    for (const bit of bits) traceEdge(context, areas, picture.shape, bit, except);
    context.strokeStyle = colour;
    context.stroke();
  }
  context.resetTransform();
  Object.assign(context, { fillStyle: "#fff", font: "24px sans-serif" });
  context.fillRect(30, canvas.height - 36, (zoom * SCALE_BAR_UM) / picture.pixel_um, 6);
  context.fillText(`${SCALE_BAR_UM} µm`, 30, canvas.height - 46);
}
