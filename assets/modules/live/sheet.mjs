// A canvas that lies over or under the graph, and is drawn on in the world's units.

export class Sheet {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  // `camera` has at(x, y), which gives a point on the screen, and `tile` and `scale` in pixels.
  begin(camera, theme) {
    const { canvas, pen } = this;
    const [width, height] = camera.size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    Object.assign(this, { camera, theme });
    return pen;
  }

  trace(points) {
    this.pen.beginPath();
    for (const [x, y] of points) this.pen.lineTo(...this.camera.at(x, y));
  }

  circle(x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(...this.camera.at(x, y), radius, 0, 2 * Math.PI);
  }

  // A Shape of askac_core/figures/backdrop.py.
  shape({ kind, role, points, size, text }) {
    const { pen, camera } = this;
    pen.fillStyle = pen.strokeStyle = this.theme[role];
    if (kind === "text") {
      pen.font = `500 ${size * camera.scale * 0.8}px Inter, system-ui, sans-serif`;
      return pen.fillText(text, ...camera.at(...points[0]));
    }
    if (kind === "circle") this.circle(...points[0], size * camera.scale);
    else this.trace(points);
    pen.lineWidth = size * camera.scale;
    return kind === "line" ? pen.stroke() : pen.fill();
  }

  // A raster over the whole world, one pixel a tile.
  stretch(raster) {
    const [x, y] = this.camera.at(...this.camera.origin);
    this.pen.imageSmoothingEnabled = this.camera.tile < 1;
    this.pen.drawImage(raster, x, y, raster.width * this.camera.tile, raster.height * this.camera.tile);
  }
}

// A canvas whose pixels `fill(pixels)` sets to values of `pixel`.
export function raster([width, height], fill) {
  const canvas = new OffscreenCanvas(width, height);
  const image = new ImageData(width, height);
  fill(new Uint32Array(image.data.buffer));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// A map with one pixel a cell. Each of `cells` is an index into `kinds`, which the theme colours.
export function cellRaster(size, cells, kinds, theme) {
  const colours = kinds.map((kind) => pixel(theme[kind]));
  return raster(size, (pixels) => {
    for (let cell = 0; cell < cells.length; cell++) pixels[cell] = colours[cells[cell]];
  });
}

export function pixel(colour, opacity = 1) {
  const bytes = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...bytes, 255 * opacity).buffer)[0];
}
