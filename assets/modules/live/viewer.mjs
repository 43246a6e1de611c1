// A watch with a timeline, controls and keys: what the Live page and a shared page have in common.

import { listenToControls, listenToKeys } from "./controls.mjs";
import { NOTHING_CHOSEN } from "./link.mjs";
import { showValues } from "./panels.mjs";
import { Watch } from "./watch.mjs";

const byId = (id) => document.getElementById(id);

export class Viewer extends Watch {
  paint(frame) {
    const putOff = super.paint(frame);
    const { status, place, head } = this.parts.transport;
    this.root.dataset.status = status;
    byId("live-play").title = status === "finished" ? "Play it again from the start (Space)" : "Space";
    this.root.querySelector(".timeline").style.cssText = `--place: ${place}; --head: ${head}`;
    showValues(this.root, this.parts.transport, this.held);
    return putOff;
  }

  get shortcuts() {
    const { link } = this;
    const faster = (by) => () => link.send("faster", by);
    const units = [...byId("live-unit").options].map((option) => [
      option.dataset.key,
      () => link.look({ unit: (byId("live-unit").value = option.value) }),
    ]);
    return {
      " ": () => link.send("toggle"),
      ArrowLeft: () => link.send("step", -1),
      ArrowRight: () => link.send("step", 1),
      Home: () => link.send("seek", 0),
      End: () => link.send("end"),
      ...Object.fromEntries(units),
      "-": faster(-1),
      "+": faster(1),
      "=": faster(1),
      f: () => this.map?.fit(),
      Escape: () => link.look(NOTHING_CHOSEN),
      "?": () => byId("live-help").showModal(),
    };
  }

  listen() {
    const { root, link, signal } = this;
    link.view.unit = byId("live-unit").value;
    listenToControls(root, link, signal);
    listenToKeys(this.shortcuts, signal);
    byId("live-fit").addEventListener("click", () => this.map?.fit(), { signal });
    root.querySelector(".transport").disabled = false;
    dispatchEvent(new Event("listening"));
  }
}
