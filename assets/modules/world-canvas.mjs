// Draws the Worlds page's draft. Cells are centred on whole numbers, as in figures/backdrop.py.

import { Sheet, cellRaster } from "./live/sheet.mjs";

const LARGEST_CELL = 64; // pixels
const LETTERS = { start: "S", goal: "G" };
const MOST_LETTERS = 2000;

export class WorldCanvas {
  grid = null; // { width, kinds: Uint8Array, rewards }
  picture = {}; // { path }, { bounds, shapes }, { image } or { caption }
  cursor = null; // [column, row]
  #view = null; // { scale, x, y }; null fits the world to the canvas
  #raster = null;
  #frame = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.sheet = new Sheet(canvas);
    this.kinds = JSON.parse(canvas.dataset.kinds);
    this.themes = JSON.parse(canvas.dataset.themes);
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  get theme() { return this.themes[document.documentElement.dataset.theme]; }
  get height() { return this.grid.kinds.length / this.grid.width; }

  get view() {
    if (this.#view) return this.#view;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [left, top, right, bottom] = this.grid
      ? [-0.5, -0.5, this.grid.width - 0.5, this.height - 0.5]
      : this.picture.bounds ?? [0, 0, 1, 1];
    const most = this.grid ? LARGEST_CELL : Infinity;
    const scale = Math.min((width - 8) / (right - left), (height - 8) / (bottom - top), most);
    return { scale, x: (width - scale * (left + right)) / 2, y: (height - scale * (top + bottom)) / 2 };
  }

  fit() { this.#view = null; this.draw(); }

  pan(dx, dy) {
    const { scale, x, y } = this.view;
    this.#view = { scale, x: x + dx, y: y + dy };
    this.draw();
  }

  zoom(factor, atX, atY) {
    const { scale, x, y } = this.view;
    if (this.grid) factor = Math.min(factor, LARGEST_CELL / scale);
    this.#view = null;
    if (scale * factor > this.view.scale) {
      this.#view = { scale: scale * factor, x: atX + (x - atX) * factor, y: atY + (y - atY) * factor };
    }
    this.draw();
  }

  cellAt(atX, atY) {
    const { scale, x, y } = this.view;
    return [Math.round((atX - x) / scale), Math.round((atY - y) / scale)];
  }

  // One pixel a cell, scaled up when drawn, so that a million cells cost no more than a hundred.
  rasterise() {
    if (this.grid) this.#raster = cellRaster([this.grid.width, this.height], this.grid.kinds, this.kinds, this.theme);
    this.draw();
  }

  paint(column, row, kind) {
    this.grid.kinds[row * this.grid.width + column] = kind;
    const pen = this.#raster.getContext("2d");
    pen.fillStyle = this.theme[this.kinds[kind]];
    pen.fillRect(column, row, 1, 1);
    this.draw();
  }

  draw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { scale, x: left, y: top } = this.view;
      if (!(scale > 0)) return; // the canvas is hidden, or has left the page
      const size = [this.canvas.clientWidth, this.canvas.clientHeight];
      const at = (x, y) => [left + x * scale, top + y * scale];
      this.sheet.begin({ at, size, scale, tile: scale, origin: [-0.5, -0.5] }, this.theme);
      if (this.grid) this.#drawGrid(scale);
      for (const shape of this.picture.shapes ?? []) this.sheet.shape(shape);
      if (this.picture.image?.width) this.#drawImage(this.picture.image, size);
      if (this.picture.caption) this.#mark("text", "muted", [[0.5, 0.5]], 17, this.picture.caption);
    });
  }

  #drawImage(image, [width, height]) {
    const scale = Math.min(width / image.width, height / image.height, 1.5);
    const [wide, tall] = [image.width * scale, image.height * scale];
    this.sheet.pen.drawImage(image, (width - wide) / 2, (height - tall) / 2, wide, tall);
  }

  #drawGrid(scale) {
    const { sheet, height, grid: { width, kinds, rewards } } = this;
    const pointOf = (state) => [state % width, Math.floor(state / width)];
    sheet.stretch(this.#raster);
    this.#mark("line", "edge", outline(0, 0, width, height), 1);
    if (scale >= 8) {
      sheet.pen.globalAlpha = 0.2;
      for (let x = 0.5; x < width - 1; x++) this.#mark("line", "edge", [[x, -0.5], [x, height - 0.5]], 1);
      for (let y = 0.5; y < height - 1; y++) this.#mark("line", "edge", [[-0.5, y], [width - 0.5, y]], 1);
      sheet.pen.globalAlpha = 1;
    }
    if (this.picture.path) this.#mark("line", "highlight", this.picture.path.map(pointOf), Math.max(1.5, scale / 9));

    const radius = Math.max(7, scale * 0.42); // starts and goals stay in sight on a map of any size
    for (const [role, letter] of Object.entries(LETTERS)) {
      const kind = this.kinds.indexOf(role);
      let state = -1;
      for (let count = 0; count < MOST_LETTERS && (state = kinds.indexOf(kind, state + 1)) >= 0; count++) {
        this.#mark("circle", role, [pointOf(state)], radius);
        this.#mark("text", "ink", [pointOf(state)], radius * 1.7, letter);
      }
    }
    if (scale >= 16) {
      for (const state in rewards) this.#mark("text", "ink", [pointOf(state)], scale / 2, rewards[state]);
    }
    if (this.cursor) this.#mark("line", "agent", outline(...this.cursor, 1, 1), 2);
  }

  #mark(kind, role, points, pixels, text) {
    this.sheet.shape({ kind, role, points, text, size: pixels / this.sheet.camera.scale });
  }
}

function outline(column, row, width, height) {
  const corners = [[0, 0], [width, 0], [width, height], [0, height], [0, 0]];
  return corners.map(([x, y]) => [column + x - 0.5, row + y - 0.5]);
}
