// The Compare page: its timeline holds a shadow of each session at the episode on show.

import { Link } from "../live/link.mjs";
import { Columns } from "./columns.mjs";

const CURVES_MS = 400;
const IDLE_MS = 1000; // between looks for a deleted session, or a server that has started again

class ComparePage {
  #wake = () => {};
  #curvesAt = 0;
  #curves = ""; // the versions that they were drawn from

  constructor(root, { shadows, episode, last }) {
    const sessions = shadows.map((shadow) => shadow.split("~")[0]);
    const episodes = Array.from({ length: last }, (_, stop) => stop + 1);
    const address = (column) => `./?session=${sessions[column]}&episode=${this.sideBySide.episode}`;
    Object.assign(this, { root, shadows, sessions });
    this.sideBySide = new Columns(root, shadows.map((shadow) => new Link(shadow)), episodes, {
      onMove: () => {
        root.querySelectorAll(".column h2 a").forEach((anchor, column) => (anchor.href = address(column)));
        this.#wake();
      },
      onOpen: (column) => dash_clientside.set_props("url", { href: address(column) }),
      onPaint: () => this.#levelTrees(),
    });
    this.sideBySide.goTo(episode - 1);
    this.#follow();
  }

  // A level is as tall in one column as in the next.
  #levelTrees() {
    const { watches } = this.sideBySide;
    const top = Math.max(...watches.map(({ parts }) => parts.transport?.tree_height ?? 0));
    if (top !== watches[0].link.view.tree_top) this.sideBySide.look({ tree_top: top });
  }

  // One request at a time, always for the latest episode.
  async #follow() {
    while (this.root.isConnected) {
      const { episode } = this.sideBySide;
      const busy = await this.#exchange(episode).catch(() => false);
      if (busy || episode !== this.sideBySide.episode || !this.root.isConnected) continue;
      if (!this.sideBySide.playing) this.#showInAddress(episode);
      await new Promise((resolve) => setTimeout((this.#wake = resolve), IDLE_MS));
    }
  }

  #showInAddress(episode) {
    const address = new URL(location);
    address.searchParams.set("sessions", this.sessions);
    address.searchParams.set("episode", episode);
    if (address.href !== location.href && address.pathname.endsWith("/compare")) history.replaceState(history.state, "", address);
  }

  async #exchange(episode) {
    const { sideBySide } = this;
    const curves = !sideBySide.playing || performance.now() - this.#curvesAt > CURVES_MS;
    if (curves) this.#curvesAt = performance.now();
    const body = JSON.stringify({ shadows: this.shadows, episode, curves: curves ? this.#curves : null });
    const answer = await (await fetch("compare/move", { method: "POST", body })).json();
    if (!this.root.isConnected) return false;
    if (answer.versions !== this.#curves) sideBySide.look({});
    if (answer.curves) {
      dash_clientside.set_props("compare-curves", { figure: answer.curves });
      this.#curves = answer.versions;
    }
    answer.columns.forEach(({ message, gone }, column) => {
      sideBySide.columns[column].classList.toggle("gone", gone);
      Object.assign(sideBySide.columns[column].querySelector(".notices .message"), { textContent: message, hidden: !message });
    });
    return answer.busy;
  }
}

export function mount(shown) {
  const root = document.getElementById("compare");
  if (!root) return;
  new ComparePage(root, shown);
  dispatchEvent(new Event("listening"));
}
