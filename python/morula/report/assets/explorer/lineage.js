// The lineage as the page holds it. Cells and nuclei are numbered by their place in its columns.

const NO_VALUE = "#d4d4d4";
const RAMP_STEPS = 64;

class Lineage {
  constructor(data) {
    Object.assign(this, data);
    this.nucleiOf = this.cells.track.map(() => []);
    this.daughtersOf = this.cells.track.map(() => []);
    this.nucleiAt = new Map();
    this.nuclei.t.forEach((t, nucleus) => {
      this.nucleiOf[this.nuclei.cell[nucleus]].push(nucleus);
      if (!this.nucleiAt.has(t)) this.nucleiAt.set(t, []);
      this.nucleiAt.get(t).push(nucleus);
    });
    this.cells.mother.forEach((mother, cell) => this.daughtersOf[mother]?.push(cell));
    this.doubtsOf = this.cells.track.map(() => []);
    this.doubts.forEach(({ nucleus }, doubt) => this.doubtsOf[this.nuclei.cell[nucleus]].push(doubt));
    this.frames = [...this.nucleiAt.keys()];
  }

  timeOf(t) {
    return (t - this.clock.start) * this.clock.step;
  }

  describeFrame(t) {
    return this.clock.unit === "h" ? `${this.timeOf(t).toFixed(2)} h, frame ${t}` : `frame ${t}`;
  }

  ancestorsOf(cell) {
    const found = [];
    for (let mother = this.cells.mother[cell]; mother >= 0; mother = this.cells.mother[mother]) found.push(mother);
    return found;
  }

  sistersOf(cell) {
    return this.daughtersOf[this.cells.mother[cell]]?.filter((each) => each !== cell) ?? [];
  }

  descendantsOf(cell) {
    const found = [...this.daughtersOf[cell]];
    for (const each of found) found.push(...this.daughtersOf[each]);
    return found;
  }

  /** The nucleus of a cell that is nearest in time to frame t. */
  nucleusNear(cell, t) {
    const distance = (nucleus) => Math.abs(this.nuclei.t[nucleus] - t);
    return this.nucleiOf[cell].reduce((best, each) => (distance(each) < distance(best) ? each : best));
  }

  valueOf(colouring, nucleus) {
    return colouring.values[colouring.of === "cell" ? this.nuclei.cell[nucleus] : nucleus];
  }

  /** A colour for each nucleus. Where a signal was imaged less often, a cell keeps its last colour. */
  coloursFor(colouring) {
    const colourOf = colouring.kinds ? kindColours(colouring) : rampColours(colouring);
    const colours = new Array(this.nuclei.t.length);
    for (const own of this.nucleiOf) {
      const values = own.map((nucleus) => this.valueOf(colouring, nucleus));
      let last = values.find((value) => value !== null) ?? null;
      own.forEach((nucleus, place) => {
        last = values[place] ?? last;
        colours[nucleus] = last === null ? NO_VALUE : colourOf(last);
      });
    }
    return colours;
  }
}

function kindColours({ kinds }) {
  const colours = new Map(kinds);
  return (kind) => colours.get(kind);
}

function rampColours({ ramp, limits: [low, high] }) {
  const channels = ramp.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const steps = Array.from({ length: RAMP_STEPS + 1 }, (_, step) => {
    const place = (step / RAMP_STEPS) * (ramp.length - 1);
    const [from, to] = [channels[Math.floor(place)], channels[Math.ceil(place)]];
    return `rgb(${from.map((value, at) => Math.round(value + (place % 1) * (to[at] - value)))})`;
  });
  return (value) => steps[Math.round(RAMP_STEPS * clamp((value - low) / (high - low || 1), 0, 1))];
}
