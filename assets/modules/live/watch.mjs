// Keeps an element in step with a session: its map, and every descendant with a data-part.

import { MapView } from "./map.mjs";
import { markBranch, replaceContent } from "./panels.mjs";

const watched = new WeakMap(); // by root: the controller that ends its watch

async function cytoscapeIn(root) {
  const find = () => root.querySelector(".graph")?._cyreg?.cy;
  while (root.isConnected && !find()) await new Promise(requestAnimationFrame);
  return find();
}

export class Watch {
  parts = {}; // the latest of each
  held = null; // the element under a pressed pointer

  // `link` gives the frames and takes the commands: a Link, or anything with its members.
  constructor(root, link) {
    watched.get(root)?.abort();
    const controller = new AbortController();
    watched.set(root, controller);
    Object.assign(this, { root, controller, signal: controller.signal, link });
  }

  // Resolves when the root has left the page, or is watched anew.
  async run() {
    const { root, link, signal } = this;
    const cy = await cytoscapeIn(root);
    if (cy && !signal.aborted) {
      const look = (window) => {
        if (window || link.view.window) link.look({ window });
      };
      this.map = new MapView(root.querySelector(".map"), cy, this.parts, { pick: this.pick.bind(this), look }, signal);
      root.addEventListener("pointerdown", ({ target }) => (this.held = target), { signal });
      // A menu swallows the release of the pointer that opened it, hence the last two.
      for (const release of ["pointerup", "pointercancel", "change", "keyup"]) {
        addEventListener(release, () => (this.held = null), { signal });
      }
      await link.run(() => root.isConnected && !signal.aborted, {
        paint: (frame) => this.paint(frame),
        onTrouble: (...trouble) => this.report(...trouble),
        onGo: (session) => this.turnTo(session),
      });
    }
    this.controller.abort();
  }

  // Returns the parts that it put off: replacing a panel under a press would lose the click.
  paint({ parts, playing }) {
    const putOff = [];
    Object.assign(this.parts, parts);
    this.map.update(parts, playing);
    for (const panel of this.root.querySelectorAll("[data-part]")) {
      const name = panel.dataset.part;
      if (name in parts && panel.contains(this.held)) putOff.push(name);
      else if (name in parts) replaceContent(panel, parts[name]);
      if (name === "tree" && (parts.tree || parts.branch)) markBranch(panel, this.parts.branch);
    }
    return putOff;
  }

  turnTo(session) {
    this.link.turnTo(session);
    this.map?.fit();
  }

  pick() {}

  report() {}
}
