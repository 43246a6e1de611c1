// The map panel: three canvases and the cytoscape graph, each redrawn only when its parts change.

import { Camera } from "./camera.mjs";
import { Graph } from "./graph.mjs";
import { paintGround, tileRaster } from "./ground.mjs";
import { paintAgent, paintHighlight } from "./overlay.mjs";
import { Sheet, cellRaster } from "./sheet.mjs";

// Cytoscape redraws everything on any change. While playing, it then rests for this many times as
// long, which leaves most frames to the agent and the tiles.
const GRAPH_REST = 5;
const LONGEST_REDRAW_MS = 200; // a hidden tab seems to take for ever
const SETTLE_MS = 120;
const HEADINGS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class MapView {
  #rasters = {};
  #graphStale = false;
  #graphDue = 0;
  #moved = false; // by the user, since the last fit

  // `input` has pick(state or null, [x, y]) and look(visible bounds).
  constructor(root, cy, parts, input, signal) {
    Object.assign(this, { cy, parts, graph: new Graph(cy) });
    [this.ground, this.highlight, this.agent] = [...root.querySelectorAll(":scope > canvas")].map((canvas) => new Sheet(canvas));
    let settling;
    const listeners = {
      tap: ({ position }) => this.camera && input.pick(this.#stateAt(position), this.camera.toWorld(position)),
      "dragpan scrollzoom pinchzoom": () => (this.#moved = true),
      viewport: () => {
        if (!this.camera) return;
        this.#draw(() => true);
        clearTimeout(settling);
        settling = setTimeout(() => input.look(this.#moved ? this.camera.visible() : null), SETTLE_MS);
      },
    };
    for (const [events, listener] of Object.entries(listeners)) cy.on(events, listener);
    const resizing = new ResizeObserver(() => this.camera && root.isConnected && this.#resize());
    resizing.observe(root);
    addEventListener("keydown", (event) => this.#walk(event, input), { signal });
    addEventListener("theme", () => this.camera && this.update({ ...parts }, false), { signal });
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      for (const [events, listener] of Object.entries(listeners)) cy.off(events, listener);
    });
  }

  get theme() {
    const name = document.documentElement.dataset.theme;
    return { name, ...this.parts.palette.themes[name] };
  }

  fit() {
    this.#moved = false;
    this.camera?.fit();
  }

  update(changed, playing) {
    const { parts, theme } = this;
    const { palette } = parts;
    const has = (...names) => ["scene", ...names].some((name) => name in changed);
    if (has()) {
      this.camera = new Camera(this.cy, parts.scene);
      this.#rasters.world = parts.scene.cells && cellRaster(this.camera.tiles, parts.scene.cells, palette.kinds, theme);
    }
    if (has("nodes", "tints", "layer", "detail")) {
      this.#rasters.tiles = parts.scene.is_tiled && tileRaster(parts, this.camera, theme, palette);
    }
    if (has() || this.plain !== !parts.layer) {
      this.graph.restyle(theme, palette.communities, (this.plain = !parts.layer));
    }
    if (has() && !this.#moved) this.fit();
    this.#graphStale ||= has("nodes", "tints", "detail");
    const resting = playing && !has() && performance.now() < this.#graphDue;
    if (this.#graphStale && !resting) this.#syncGraph();
    this.#draw(has);
  }

  #syncGraph() {
    const start = performance.now();
    this.graph.sync(this.parts, this.camera.toModel);
    this.#graphStale = false;
    requestAnimationFrame(() => setTimeout(() => {
      const took = Math.min(performance.now() - start, LONGEST_REDRAW_MS);
      this.#graphDue = performance.now() + GRAPH_REST * took;
    }));
    this.#graphDue = start + GRAPH_REST * LONGEST_REDRAW_MS;
  }

  #draw(has) {
    const begun = (sheet) => (sheet.begin(this.camera, this.theme), sheet);
    if (has("nodes", "tints", "layer", "detail")) paintGround(begun(this.ground), this.parts, this.#rasters, this.parts.palette);
    if (has("highlight", "labels") && this.parts.highlight) paintHighlight(begun(this.highlight), this.parts);
    if (has("agent")) paintAgent(begun(this.agent), this.parts.agent);
  }

  #resize() {
    this.cy.resize();
    if (!this.#moved) this.fit();
    this.#draw(() => true);
  }

  // On a grid, a node answers for its own cell only.
  #stateAt(position) {
    const inCell = (dx, dy) => !this.parts.scene.cells || Math.max(Math.abs(dx), Math.abs(dy)) <= this.camera.tile / 2;
    return this.#nearest(position, 0.75, inCell);
  }

  // The state nearest to a position, within some tiles of it, among those that `admits`.
  #nearest(position, tiles, admits = () => true) {
    const { state, x, y } = this.parts.nodes;
    const [fromX, fromY] = this.camera.at(...this.camera.toWorld(position));
    let [best, least] = [null, Math.max(tiles * this.camera.tile, 6)];
    for (let row = 0; row < state.length; row++) {
      const [toX, toY] = this.camera.at(x[row], y[row]);
      const distance = Math.hypot(toX - fromX, toY - fromY);
      if (distance < least && admits(toX - fromX, toY - fromY, distance)) [best, least] = [state[row], distance];
    }
    return best;
  }

  // Shift and an arrow key move the choice from state to state.
  #walk(event, input) {
    const heading = HEADINGS[event.key];
    const from = this.parts.highlight?.pins[0]?.at ?? this.parts.agent?.node;
    if (!heading || !from || !event.shiftKey || event.target.closest("input, dialog")) return;
    event.preventDefault();
    const ahead = (dx, dy, distance) => distance > 0.01 && dx * heading[0] + dy * heading[1] > 0.7 * distance;
    const state = this.#nearest(this.camera.toModel(...from), Infinity, ahead);
    const row = this.parts.nodes.state.indexOf(state);
    if (state !== null) input.pick(state, [this.parts.nodes.x[row], this.parts.nodes.y[row]]);
  }
}
