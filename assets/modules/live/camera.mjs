// From the world's units to cytoscape's and to the screen. Cytoscape owns pan and zoom.

import { UNIT } from "./graph.mjs";

const MARGIN = 10;
const LARGEST_TILE = 64; // pixels, when fitting

export class Camera {
  constructor(cy, { bounds, pitch, is_plot: upward }) {
    const [left, top, right, bottom] = bounds;
    this.cy = cy;
    this.perUnit = [UNIT / pitch[0], (upward ? -UNIT : UNIT) / pitch[1]];
    this.origin = [left, upward ? bottom : top];
    this.tiles = [Math.round((right - left) / pitch[0]), Math.round((bottom - top) / pitch[1])];
  }

  get size() { return [this.cy.width(), this.cy.height()]; }
  get tile() { return this.cy.zoom() * UNIT; }
  get scale() { return this.cy.zoom() * this.perUnit[0]; }

  toModel = (x, y) => ({ x: x * this.perUnit[0], y: y * this.perUnit[1] });
  toWorld = ({ x, y }) => [x / this.perUnit[0], y / this.perUnit[1]];

  at(x, y) {
    const [zoom, pan] = [this.cy.zoom(), this.cy.pan()];
    return [x * this.perUnit[0] * zoom + pan.x, y * this.perUnit[1] * zoom + pan.y];
  }

  // The tile that holds a point, counted row by row.
  tileAt(x, y) {
    const column = Math.floor(((x - this.origin[0]) * this.perUnit[0]) / UNIT);
    const row = Math.floor(((y - this.origin[1]) * this.perUnit[1]) / UNIT);
    return row * this.tiles[0] + column;
  }

  visible() {
    const { x1, y1, x2, y2 } = this.cy.extent();
    return [...this.toWorld({ x: x1, y: y1 }), ...this.toWorld({ x: x2, y: y2 })];
  }

  fit(margin = MARGIN) {
    const { cy, size, tiles } = this;
    const tile = Math.min(LARGEST_TILE, ...size.map((side, axis) => (side - 2 * margin) / tiles[axis]));
    const zoom = tile / UNIT;
    if (!(zoom > 0)) return;
    const corner = this.toModel(...this.origin);
    const [x, y] = size.map((side, axis) => (side - tile * tiles[axis]) / 2);
    cy.zoomRange(zoom / 2, Math.max(zoom * 4, 4));
    cy.viewport({ zoom, pan: { x: x - corner.x * zoom, y: y - corner.y * zoom } });
  }
}
