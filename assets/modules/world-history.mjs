// Undo and redo for the Worlds page. The present draft survives a reload of the tab, and the last
// drawing that was not saved survives its closing: a new tab opens on it.

const MOST_CELLS = 60e6; // over all drafts that can be undone
const MOST_DRAFTS = 500;
const KEY = "askac-world-draft-2";

export class History {
  past = [];
  future = [];
  now = JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));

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
      const isSaved = draft.origin === "Saved" && !draft.edited;
      if (isSaved && draft.grid && localStorage.getItem(KEY)?.includes(`"${draft.grid.kinds}"`)) localStorage.removeItem(KEY);
      if (draft.edited && draft.grid) localStorage.setItem(KEY, JSON.stringify(draft));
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
