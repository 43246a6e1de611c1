// Runs side by side on one timeline: what Compare and a shared page have in common.

import { listenToKeys } from "../live/controls.mjs";
import { Watch } from "../live/watch.mjs";

const PLAY_SECONDS = 20; // from the first stop to the last
const KEYS = { " ": ["toggle"], ArrowLeft: ["step", -1], ArrowRight: ["step", 1], Home: ["seek", 0], End: ["end"] };

export class Columns {
  #playing = null; // when it began, and from which stop

  // The timeline stops at the starts of `episodes`, the last of which never begins.
  // `on` has onMove(stop), onOpen(column, stop) and, if it likes, onPaint().
  constructor(root, links, episodes, on) {
    const columns = [...root.querySelectorAll(".column")];
    const watches = links.map((link, column) => this.#watch(columns[column], link, column, on));
    const last = episodes.length - 1;
    const slider = Object.assign(document.createElement("input"), { type: "range", min: 1, max: last + 1, ariaLabel: "Episode" });
    Object.assign(this, { root, episodes, last, on, columns, watches, slider });
    root.querySelector("#compare-timeline").replaceChildren(slider);
    slider.oninput = () => this.#stopAt(slider.valueAsNumber - 1);
    this.look({ layer: "none" });
    for (const watch of watches) watch.run();
    root.onclick = (event) => this.#click(event);
    const shortcuts = Object.entries(KEYS).map(([key, move]) => [key, () => this.#move(...move)]);
    listenToKeys(Object.fromEntries(shortcuts), watches[0].signal);
    root.querySelector(":scope > fieldset").disabled = false;
  }

  get episode() { return this.episodes[this.stop]; }
  get playing() { return this.#playing !== null; }

  look(changes) {
    for (const watch of this.watches) watch.link.look(changes);
  }

  goTo(stop) {
    this.stop = Math.min(Math.max(0, stop), this.last);
    this.slider.value = this.stop + 1;
    const [now, total] = [this.episode, this.episodes[this.last] - 1].map((count) => count.toLocaleString("en"));
    this.root.querySelector("#clock").textContent = this.stop === this.last ? `Episode ${total}, ended` : `Episode ${now} of ${total}`;
    this.on.onMove(this.stop);
  }

  #watch(element, link, column, { onOpen, onPaint }) {
    const watch = new Watch(element, link);
    const paint = watch.paint.bind(watch);
    watch.pick = () => onOpen(column, this.stop);
    watch.paint = (frame) => {
      const putOff = paint(frame);
      onPaint?.();
      return putOff;
    };
    return watch;
  }

  #stopAt(stop) {
    this.#playing = null;
    this.goTo(stop);
  }

  async #play() {
    if (this.#playing) return;
    const playing = (this.#playing = { began: performance.now(), from: this.stop === this.last ? 0 : this.stop });
    while (this.#playing === playing && this.root.isConnected) {
      const stop = playing.from + Math.floor(((performance.now() - playing.began) / 1000 / PLAY_SECONDS) * this.last);
      if (stop >= this.last) return this.#stopAt(stop);
      if (stop !== this.stop) this.goTo(stop);
      await new Promise(requestAnimationFrame);
    }
  }

  #move(name, value) {
    if (name === "play" || (name === "toggle" && !this.#playing)) return this.#play();
    return this.#stopAt({ seek: value, step: this.stop + value, end: this.last }[name] ?? this.stop);
  }

  #click(event) {
    const [button, column] = ["button", ".column"].map((selector) => event.target.closest(selector));
    const { command, look, value } = button?.dataset ?? {};
    // The map tells a click from a drag by itself, and a link may be meant for a new tab.
    if (column && !event.target.closest(".map") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      this.on.onOpen(this.columns.indexOf(column), this.stop);
    }
    if (command) this.#move(command, Number(value));
    if (!look) return;
    for (const other of button.parentElement.children) other.ariaPressed = other === button;
    this.look({ [look]: value });
  }
}
