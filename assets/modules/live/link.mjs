// The conversation with the server: one request at a time, which carries the commands and the keys
// of the parts that are already painted, and is answered with the parts that differ. The server
// remembers nothing about a page, so a reload, a rewind and a lost connection need no special care.

const IDLE_MS = 250; // between looks for what another tab did
const REST_MS = 16;
const RETRY_MS = 700;
const SLOW_PARTS_MS = 400; // while playing: the tree, the curves and the panels
const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array };
export const NOTHING_CHOSEN = { chosen: "", rho: "", entropy_threshold: "", tool: "inspect" };

// The inverse of askac_core/web/live/packing.py.
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(text, (_, value) =>
    value?.$array ? new ARRAYS[value.$array](buffer, 4 + length + value.at, value.size) : value);
}

export class Link {
  view = {};
  #commands = [];
  #have = {};
  #version = null; // of what is painted
  #changed = true;
  #slowPartsAt = 0;
  #wake = () => {};

  constructor(session, { wholePage = false } = {}) {
    this.wholePage = wholePage;
    this.session = session;
  }

  turnTo(session) {
    this.session = session;
    this.#have = {};
    this.look(NOTHING_CHOSEN);
  }

  look(changes) {
    Object.assign(this.view, changes);
    this.#changed = true;
    this.#wake();
  }

  // With `latestOnly`, a command that is still waiting gives way to this one, as in a drag.
  send(name, value = null, { latestOnly = false } = {}) {
    if (latestOnly) this.#commands = this.#commands.filter((waiting) => waiting.name !== name);
    this.#commands.push({ name, value, view: { ...this.view } });
    this.look({});
  }

  // `paint(frame)` returns the names of the parts that it put off.
  async run(alive, { paint, onTrouble, onGo }) {
    let [busy, failures] = [false, 0];
    while (alive()) {
      const { session } = this;
      const commands = this.#commands.splice(0);
      let frame;
      try {
        frame = await this.#exchange(commands);
        failures = 0;
        onTrouble(null);
      } catch (error) {
        // A restart may just have replaced the session. A command is not sent twice: it may have arrived.
        if (++failures > 1 || commands.length) onTrouble(error, commands.length > 0);
        this.#version = null;
        await this.#sleep(RETRY_MS);
        continue;
      }
      if (frame?.go) onGo(frame.go);
      else if (frame && alive() && session === this.session) {
        const putOff = paint(frame);
        for (const [name, key] of Object.entries(frame.keys)) {
          if (!putOff.includes(name)) this.#have[name] = key;
        }
        this.#version = putOff.length ? null : frame.version;
        busy = frame.busy;
      }
      if (!this.#changed) await (busy && !document.hidden ? this.#nextPaint() : this.#sleep(IDLE_MS));
      // What a frame lacked is fetched once that frame is on the screen, and not in its way.
      if (!this.#changed && frame?.version === null) await this.#sleep(REST_MS);
    }
  }

  async #exchange(commands) {
    const slowParts = this.#changed || performance.now() - this.#slowPartsAt > SLOW_PARTS_MS;
    const body = JSON.stringify({
      view: this.view,
      commands,
      have: this.#have,
      version: this.#changed ? null : this.#version,
      slow_parts: slowParts,
      whole_page: this.wholePage,
    });
    const sent = { ...this.view };
    this.#changed = false;
    const response = await fetch(`live/${this.session}/frame`, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text(), { cause: response.status });
    const frame = response.status === 204 ? null : unpack(await response.arrayBuffer());
    if (frame?.refusal) throw new Error(frame.refusal, { cause: response.status });
    // The server's changes to the view give way to those that the user has made meanwhile.
    for (const [name, value] of Object.entries(frame?.look ?? {})) {
      if (this.view[name] === sent[name]) this.view[name] = value;
    }
    if (frame && slowParts) this.#slowPartsAt = performance.now();
    return frame;
  }

  #nextPaint() {
    return new Promise((resolve) => requestAnimationFrame((this.#wake = resolve)));
  }

  #sleep(ms) {
    return new Promise((resolve) => setTimeout((this.#wake = resolve), ms));
  }
}
