// Fates set by hand. The page cannot change the results, so it keeps the changes and offers the file that does.

const EXCLUDE = "exclude";

class HandFates {
  constructor(lineage) {
    Object.assign(this, lineage.fates, { lineage, history: [] });
    this.inFile = new Map(this.saved.filter(({ cell, fate }) => cell >= 0 && fate).map(({ cell, fate }) => [cell, fate]));
    this.written = lineage.cells.fate.map((fate, cell) => (lineage.cells.excluded[cell] ? EXCLUDE : fate));
    this.key = `morula fates ${location.pathname} ${this.embryo}`;
    this.load();
  }

  /** A change is over once the file no longer has the fate that it replaced. */
  load() {
    let stored = [];
    try {
      stored = JSON.parse(localStorage.getItem(this.key)) ?? [];
    } catch {
      // Without storage, changes last until the page is closed.
    }
    const changes = stored.map(({ start, fate, was }) => ({ cell: this.starts.indexOf(start), fate, was }));
    const open = changes.filter(({ cell, was }) => cell >= 0 && (this.inFile.get(cell) ?? null) === was);
    this.changes = new Map(open.map(({ cell, fate }) => [cell, fate]));
    this.store(); // Or it would come back if its row were taken out of the file.
  }

  store() {
    const stored = [...this.changes].map(([cell, fate]) => ({ start: this.starts[cell], fate, was: this.inFile.get(cell) ?? null }));
    try {
      localStorage.setItem(this.key, JSON.stringify(stored));
    } catch {
      // As in load.
    }
  }

  /** What was said of this very cell, or null. */
  of(cell) {
    return this.changes.has(cell) ? this.changes.get(cell) : (this.inFile.get(cell) ?? null);
  }

  /** What holds for it, from itself or its nearest ancestor. */
  holding(cell) {
    return [cell, ...this.lineage.ancestorsOf(cell)].map((each) => this.of(each)).find((fate) => fate) ?? null;
  }

  /** Null takes a fate back. */
  set(cell, fate) {
    this.history.push(new Map(this.changes));
    if (fate === (this.inFile.get(cell) ?? null)) this.changes.delete(cell);
    else this.changes.set(cell, fate);
    this.store();
  }

  undo() {
    this.changes = this.history.pop();
    this.store();
  }

  /** The cells whose fate a change can alter. */
  get touched() {
    const { lineage } = this;
    return new Set([...this.changes.keys()].flatMap((cell) => [cell, ...lineage.descendantsOf(cell), ...lineage.ancestorsOf(cell)]));
  }

  /** Each cell's fate. Carrying back is left to the next report. */
  get values() {
    const { touched } = this;
    const agrees = (cell, fate) => this.lineage.descendantsOf(cell).every((each) => [fate, EXCLUDE].includes(this.holding(each)));
    return this.written.map((fate, cell) => {
      if (!touched.has(cell)) return fate;
      const held = this.holding(cell);
      return held && (this.of(cell) || held === EXCLUDE || agrees(cell, held)) ? held : this.pending;
    });
  }

  /** The whole file: its rows so far, less those of changed cells, and the changes. */
  get text() {
    const kept = this.saved.filter(({ cell, fate }) => !(fate && this.changes.has(cell)));
    const added = [...this.changes].filter(([, fate]) => fate).map(([cell, fate]) => ({ start: this.starts[cell], fate }));
    return [this.header, ...[...kept, ...added].map(({ start, fate }) => start + (fate ?? "")), ""].join("\n");
  }
}
