// The side-by-side page: one timeline, by episode, that moves a watch on each shadow.

import { Link } from "../live/link.mjs";
import { Watch } from "../live/watch.mjs";

const PLAY_SECONDS = 20; // from the first episode to the last
const CURVES_MS = 400;
const IDLE_MS = 1000; // between looks for a deleted session, or a server that has started again

class Column extends Watch {
  paint(frame) {
    const putOff = super.paint(frame);
    this.onPaint();
    return putOff;
  }

  pick() {
    this.root.querySelector("h2 a").click();
  }
}

class Timeline {
  #wake = () => {};
  #playing = null; // when it began, and from which episode
  #curvesAt = 0;
  #curves = ""; // the versions that they were drawn from

  constructor(root, { shadows, episode, last }) {
    const columns = [...root.querySelectorAll(".column")];
    const watches = shadows.map((shadow, place) => new Column(columns[place], new Link(shadow)));
    const slider = Object.assign(document.createElement("input"), { type: "range", min: 1, max: last, ariaLabel: "Episode" });
    Object.assign(this, { root, shadows, last, columns, watches, slider });
    root.querySelector("#compare-timeline").replaceChildren(slider);
    slider.oninput = () => this.stopAt(slider.valueAsNumber);
    this.look({ layer: "none" });
    for (const watch of watches) Object.assign(watch, { onPaint: () => this.#levelTrees() }).run();
    this.goTo(episode);
    this.#follow();
  }

  // A level is as tall in one column as in the next.
  #levelTrees() {
    const top = Math.max(...this.watches.map(({ parts }) => parts.transport?.tree_height ?? 0));
    if (top !== this.watches[0].link.view.tree_top) this.look({ tree_top: top });
  }

  look(changes) {
    for (const watch of this.watches) watch.link.look(changes);
  }

  stopAt(episode) {
    this.#playing = null;
    this.goTo(episode);
  }

  goTo(episode) {
    this.slider.value = this.episode = Math.min(Math.max(1, episode), this.last);
    const total = (this.last - 1).toLocaleString("en");
    this.root.querySelector("#clock").textContent =
      this.episode === this.last ? `Episode ${total}, ended` : `Episode ${this.episode.toLocaleString("en")} of ${total}`;
    this.columns.forEach((column, place) => {
      column.querySelector("h2 a").href = `./?session=${this.shadows[place].split("~")[0]}&episode=${this.episode}`;
    });
    this.#wake();
  }

  async play() {
    if (this.#playing) return;
    const playing = (this.#playing = { began: performance.now(), from: this.episode === this.last ? 1 : this.episode });
    while (this.#playing === playing && this.root.isConnected) {
      const episode = playing.from + Math.floor(((performance.now() - playing.began) / 1000 / PLAY_SECONDS) * this.last);
      if (episode >= this.last) return this.stopAt(episode);
      if (episode !== this.episode) this.goTo(episode);
      await new Promise(requestAnimationFrame);
    }
  }

  get moves() {
    return {
      play: () => this.play(),
      pause: () => this.stopAt(this.episode),
      toggle: () => (this.#playing ? this.stopAt(this.episode) : this.play()),
      start: () => this.stopAt(1),
      back: () => this.stopAt(this.episode - 1),
      forward: () => this.stopAt(this.episode + 1),
      end: () => this.stopAt(this.last),
    };
  }

  // One request at a time, always for the latest episode.
  async #follow() {
    while (this.root.isConnected) {
      const { episode } = this;
      const busy = await this.#exchange(episode).catch(() => false);
      if (busy || episode !== this.episode || !this.root.isConnected) continue;
      if (!this.#playing) this.#showInAddress();
      await new Promise((resolve) => setTimeout((this.#wake = resolve), IDLE_MS));
    }
  }

  #showInAddress() {
    const address = new URL(location);
    address.searchParams.set("sessions", this.shadows.map((shadow) => shadow.split("~")[0]));
    address.searchParams.set("episode", this.episode);
    if (address.href !== location.href) history.replaceState(history.state, "", address);
  }

  async #exchange(episode) {
    const curves = !this.#playing || performance.now() - this.#curvesAt > CURVES_MS;
    if (curves) this.#curvesAt = performance.now();
    const body = JSON.stringify({ shadows: this.shadows, episode, curves: curves ? this.#curves : null });
    const answer = await (await fetch("compare/move", { method: "POST", body })).json();
    if (!this.root.isConnected) return false;
    if (answer.versions !== this.#curves) this.look({});
    if (answer.curves) {
      dash_clientside.set_props("compare-curves", { figure: answer.curves });
      this.#curves = answer.versions;
    }
    answer.columns.forEach(({ message, gone }, place) => {
      this.columns[place].classList.toggle("gone", gone);
      Object.assign(this.columns[place].querySelector(".notices .message"), { textContent: message, hidden: !message });
    });
    return answer.busy;
  }
}

const KEYS = { " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end" };

export function mount(shown) {
  const root = document.getElementById("compare");
  if (!root) return;
  const timeline = new Timeline(root, shown);
  root.onclick = ({ target }) => {
    const button = target.closest("button");
    const { move, look, value } = button?.dataset ?? {};
    if (!button && !target.closest("a, .map")) target.closest(".column")?.querySelector("h2 a").click();
    if (move) timeline.moves[move]();
    if (!look) return;
    for (const other of button.parentElement.children) other.ariaPressed = other === button;
    timeline.look({ [look]: value });
  };
  const onKey = (event) => {
    const taken = event.target.closest("input, dialog, .picker, [role=listbox]") || (event.key === " " && event.target.closest("button"));
    if (taken || event.altKey || event.ctrlKey || event.metaKey || !(event.key in KEYS)) return;
    event.preventDefault();
    timeline.moves[KEYS[event.key]]();
  };
  addEventListener("keydown", onKey, { signal: timeline.watches[0].signal });
  root.querySelector(":scope > fieldset").disabled = false;
  dispatchEvent(new Event("listening"));
}
