// Undo and redo for the Worlds page. The present draft also survives a reload of the tab.

const MOST_CELLS = 60e6; // over all drafts that can be undone
const MOST_DRAFTS = 500;
const KEY = "askac-world-draft-1";

export class History {
  past = [];
  future = [];
  now = JSON.parse(sessionStorage.getItem(KEY));

  push(draft) {
    if (this.now) this.past.push(this.now);
    this.future = [];
    let cells = 0;
    const fits = ({ grid }) => (cells += grid?.kinds.length ?? 0) <= MOST_CELLS;
    this.past = this.past.slice(-MOST_DRAFTS).reverse().filter(fits).reverse();
    this.replace(draft);
  }

  undo() { this.#move(this.past, this.future); }
  redo() { this.#move(this.future, this.past); }

  replace(draft) {
    this.now = draft;
    try {
      sessionStorage.setItem(KEY, JSON.stringify(draft));
    } catch {
      sessionStorage.removeItem(KEY); // too large to keep, and an older draft would mislead
    }
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.now);
    this.replace(from.pop());
  }
}
