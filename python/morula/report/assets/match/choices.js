// The matches that a person set. The page cannot change the results, so it keeps the changes and offers the file that does.

const NOBODY = -1;

class Choices {
  constructor({ stack, stained, live, file }) {
    Object.assign(this, { stained, live, file, key: `morula matches ${location.pathname} ${stack}`, changes: new Map() });
    try {
      // A change is over once the results no longer have the choice that it replaced.
      for (const { own, to, was } of JSON.parse(localStorage.getItem(this.key)) ?? []) {
        const row = stained.findIndex(({ text }) => text === own);
        const cell = [null, NOBODY, ...live.keys()].find((each) => this.textOf(each) === to);
        if (row >= 0 && cell !== undefined && this.textOf(stained[row].pin) === was) this.changes.set(row, cell);
      }
    } catch {
      // Without storage, changes last until the page is closed.
    }
    this.store();
  }

  textOf(cell) {
    return cell === null ? null : (this.live[cell]?.text ?? this.file.nobody);
  }

  store() {
    const { stained } = this;
    const stored = [...this.changes].map(([row, cell]) => ({ own: stained[row].text, to: this.textOf(cell), was: this.textOf(stained[row].pin) }));
    try {
      localStorage.setItem(this.key, JSON.stringify(stored));
    } catch {
      // As in the constructor.
    }
  }

  /** What a person said of a stained nucleus, or null. */
  pin(row) {
    return this.changes.has(row) ? this.changes.get(row) : this.stained[row].pin;
  }

  owner(row) {
    return this.pin(row) ?? this.stained[row].owner;
  }

  ownedBy(cell) {
    return [...this.stained.keys()].filter((row) => this.owner(row) === cell);
  }

  /** A cell may be given two stained nuclei, as its daughters, and no more. */
  hasRoom(cell, row) {
    return cell === NOBODY || this.ownedBy(cell).filter((each) => each !== row && this.pin(each) !== null).length < 2;
  }

  /** Null takes a choice back. */
  set(row, cell) {
    if (cell === this.stained[row].pin) this.changes.delete(row);
    else this.changes.set(row, cell);
    this.store();
  }

  /** The whole file. */
  get text() {
    const pinned = [...this.stained.keys()].filter((row) => this.pin(row) !== null);
    const rows = pinned.map((row) => `${this.stained[row].text},${this.textOf(this.pin(row))}`);
    return [this.file.header, ...this.file.others, ...rows, ""].join("\n");
  }
}
