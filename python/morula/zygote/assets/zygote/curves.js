// The parameters over time, with a cursor on the frame that is shown.

const COLOURS = ["#0072b2", "#e69f00", "#009e73"];
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 122, 40, 292, 18, 104];
const UNMEASURED = "#eceef1";
const LETTER_WIDTH = 5;
const times = data.columns.t;
const across = (t) => LEFT + ((RIGHT - LEFT) * (t - times[0])) / (times.at(-1) - times[0] || 1);

function shape(parent, kind, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", kind));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

// Round numbers that enclose a range.
function ticks(low, high, count, leastStep) {
  const rough = Math.max((high - low) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

function drawAxes(svg, levels, down) {
  data.columns.flag.forEach((flag, index) => {
    const [from, to] = [-1, 1].map((side) => across((times[index] + (times[index + side] ?? times[index])) / 2));
    const box = { x: from, y: TOP, width: to - from, height: BOTTOM - TOP, "shape-rendering": "crispEdges" };
    if (flag) shape(svg, "rect", { ...box, fill: UNMEASURED });
  });
  for (const level of levels) {
    shape(svg, "path", { d: `M${LEFT} ${down(level)}H${RIGHT}`, stroke: "#dde1e7", "stroke-width": 0.7 });
    shape(svg, "text", { x: LEFT - 5, y: down(level) + 3, "text-anchor": "end" }, level.toLocaleString("en"));
  }
  for (const t of ticks(times[0], times.at(-1), 6, 1).filter((t) => t >= times[0] && t <= times.at(-1))) {
    shape(svg, "text", { x: across(t), y: HEIGHT - 5, "text-anchor": "middle" }, t);
  }
  shape(svg, "text", { x: 0, y: HEIGHT - 5 }, "frame");
  drawEvents(svg);
}

// Each name stands over its line, in the lowest row that has room for it.
function drawEvents(svg) {
  const ends = [];
  for (const [name, t] of Object.entries(data.events).sort(([, a], [, b]) => a - b)) {
    const width = name.length * LETTER_WIDTH;
    const x = Math.min(Math.max(across(t) - width / 2, 0), WIDTH - width);
    const row = [...ends, -Infinity].findIndex((end) => end < x);
    ends[row] = x + width;
    const y = TOP - 4 - 9 * row;
    shape(svg, "path", { d: `M${across(t)} ${y + 2}V${BOTTOM}`, stroke: "#8c8c8c", "stroke-dasharray": "2 3" });
    shape(svg, "text", { x: x + width / 2, y, "text-anchor": "middle", class: "event" }, name);
  }
  const above = 9 * Math.max(ends.length - 1, 0) - 4;
  svg.setAttribute("viewBox", `0 ${-above} ${WIDTH} ${HEIGHT + above}`);
}

// Adds a panel, and returns the function that moves its cursor. `choose` gets the index of a frame pointed at.
function addCurves([title, words], choose) {
  const names = Object.keys(words).filter((name) => data.columns[name].some((value) => value !== null));
  if (!names.length) return () => {};
  const [panel, heading, key] = ["div", "h3", "div"].map((kind) => document.createElement(kind));
  heading.textContent = title;
  key.className = "values";
  panel.append(heading, key);
  part("curves").append(panel);

  const svg = shape(panel, "svg", { role: "img", "aria-label": title });
  const values = names.flatMap((name) => data.columns[name]).filter((value) => value !== null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // A level curve is shown from zero, so that a share of 1 gets no axis up to 2.
  const levels = ticks(low < high ? low : 0, high, 3, values.every(Number.isInteger) ? 1 : 0.05);
  const down = (value) => BOTTOM - ((BOTTOM - TOP) * (value - levels[0])) / (levels.at(-1) - levels[0]);
  drawAxes(svg, levels, down);
  const readouts = names.map((name, place) => {
    const steps = data.columns[name].map((value, index, column) => {
      const joined = index && column[index - 1] !== null;
      return value === null ? "" : `${joined ? "L" : "M"}${across(times[index])} ${down(value)}h0`;
    });
    const pen = { fill: "none", stroke: COLOURS[place], "stroke-width": 1.4, "stroke-linecap": "round" };
    shape(svg, "path", { d: steps.join(""), ...pen, "stroke-linejoin": "round" });
    return key.appendChild(Object.assign(swatch(COLOURS[place], words[name]), { title: name })).appendChild(document.createElement("b"));
  });
  const cursor = shape(svg, "path", { stroke: "#1c2330" });

  svg.onpointerdown = svg.onpointermove = (event) => {
    const box = svg.getBoundingClientRect();
    const gaps = times.map((t) => Math.abs(across(t) - ((event.clientX - box.left) * WIDTH) / box.width));
    if (event.buttons) choose(gaps.indexOf(Math.min(...gaps)));
  };
  return (index) => {
    cursor.setAttribute("d", `M${across(times[index])} ${TOP}V${BOTTOM}`);
    names.forEach((name, place) => {
      readouts[place].textContent = data.columns[name][index]?.toLocaleString("en", { maximumSignificantDigits: 3 }) ?? "–";
    });
  };
}
