// What lies over the graph: whatever is highlighted, and the agent.

const VEIL = 0.62; // over all that is not highlighted
const LABEL_HEIGHT = 16;
const MOST_NAMES = 150; // nodes on screen; among more, a name could be any of several nodes'
const SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]]; // of a pin, the best first

export function pairs(flat) {
  return Array.from({ length: flat.length / 2 }, (_, index) => flat.subarray(2 * index, 2 * index + 2));
}

// The area of some nodes as a path to fill, and its edge as a path to stroke.
function region(camera, points, tiled) {
  const [inside, edge, size] = [new Path2D(), new Path2D(), camera.tile];
  if (!tiled) {
    for (const [x, y] of points.map((point) => camera.at(...point))) {
      inside.moveTo(x + size / 2, y);
      inside.arc(x, y, size / 2, 0, 2 * Math.PI);
    }
    return { inside, edge: inside };
  }
  const tiles = new Set(points.map((point) => camera.tileAt(...point)));
  const [columns, [left, top]] = [camera.tiles[0], camera.at(...camera.origin)];
  for (const tile of tiles) {
    const [column, row] = [tile % columns, Math.floor(tile / columns)];
    const [x, y] = [left + column * size, top + row * size];
    const side = (x1, y1, x2, y2) => (edge.moveTo(x1, y1), edge.lineTo(x2, y2));
    inside.rect(x, y, size, size);
    if (!tiles.has(tile - columns)) side(x, y, x + size, y);
    if (!tiles.has(tile + columns)) side(x, y + size, x + size, y + size);
    if (column === 0 || !tiles.has(tile - 1)) side(x, y, x, y + size);
    if (column === columns - 1 || !tiles.has(tile + 1)) side(x + size, y, x + size, y + size);
  }
  return { inside, edge };
}

function paintAreas({ pen, camera, theme }, { areas, arrows }, tiled) {
  const regions = areas.map((area) => ({ ...area, ...region(camera, pairs(area.points), tiled) }));
  Object.assign(pen, { fillStyle: theme.paper, globalAlpha: VEIL });
  pen.fillRect(0, 0, ...camera.size);
  Object.assign(pen, { globalCompositeOperation: "destination-out", globalAlpha: 1 });
  for (const { inside } of regions) pen.fill(inside);
  pen.globalCompositeOperation = "source-over";
  // Arrows take the place of the nodes.
  pen.globalAlpha = 0.85;
  if (arrows) for (const { inside } of regions) pen.fill(inside);
  for (const { inside, edge, colour, filled, outlined } of regions) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: outlined, globalAlpha: 0.26 });
    if (filled) pen.fill(inside);
    pen.globalAlpha = 1;
    if (outlined) pen.stroke(edge);
  }
}

// An action with no direction, such as coasting, comes out as a dot.
export function paintArrows({ pen, camera, theme }, { points, headings }, reach = camera.tile * 0.3) {
  if (reach < 2) return;
  pen.beginPath();
  pairs(points).forEach((point, index) => {
    const [x, y] = camera.at(...point);
    const [dx, dy] = [headings[2 * index] * reach, headings[2 * index + 1] * reach];
    pen.moveTo(x - dx, y - dy);
    if (!dx && !dy) return pen.arc(x, y, reach / 6, 0, 2 * Math.PI);
    pen.lineTo(x + dx, y + dy);
    pen.moveTo(x + dx * 0.25 - dy * 0.65, y + dy * 0.25 + dx * 0.65);
    pen.lineTo(x + dx, y + dy);
    pen.lineTo(x + dx * 0.25 + dy * 0.65, y + dy * 0.25 - dx * 0.65);
  });
  Object.assign(pen, { strokeStyle: theme.ink, lineWidth: Math.min(1.4, reach / 4) }).stroke();
}

// A line with a margin in the colour of the paper, so that it shows on anything.
function strokeClearly({ pen, theme }, colour, width) {
  Object.assign(pen, { strokeStyle: theme.paper, lineWidth: width + 2.5 }).stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
}

// A box for each label: the nearest place around its pin that is on the map and covers nothing.
// A label that is `optional` stays beside its pin, or gets no box.
export function placeLabels(pins, [mapWidth, mapHeight], { optional = false, height = LABEL_HEIGHT } = {}) {
  const taken = pins.map(({ x, y, radius }) => ({ x, y, width: 2 * radius, height: 2 * radius }));
  const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
  const isFree = (box) => !taken.some((other) => overlap(box, other))
    && Math.min(box.x, mapWidth - box.x) >= box.width / 2 && Math.min(box.y, mapHeight - box.y) >= box.height / 2;
  return pins.map(({ x, y, radius, width }) => {
    const places = (optional ? [0] : [0, 1, 2, 3]).flatMap((ring) => SIDES.map(([right, down]) => {
      const gap = radius + 2 + ring * (height + 1);
      return { x: x + right * (gap + width / 2), y: y + down * (gap + height / 2), width, height };
    }));
    const box = places.find(isFree) ?? (optional ? null : places[0]);
    if (box) taken.push(box);
    return box;
  });
}

// As many of the nodes' names as there is room for.
function paintNames({ pen, camera, theme }, labels) {
  pen.font = "500 10px Inter, system-ui, sans-serif";
  const named = labels.map(([x, y, ...rest]) => [...camera.at(x, y), ...rest])
    .filter(([x, y]) => x > 0 && y > 0 && x < camera.size[0] && y < camera.size[1])
    .map(([x, y, name, isEnd]) => ({ x, y, name, radius: camera.tile * (isEnd ? 0.62 : 0.3), width: pen.measureText(name).width + 8 }));
  if (named.length > MOST_NAMES) return;
  Object.assign(pen, { strokeStyle: theme.paper, fillStyle: theme.ink, lineWidth: 3 });
  placeLabels(named, camera.size, { optional: true, height: 13 }).forEach((box, index) => {
    if (!box) return;
    pen.strokeText(named[index].name, box.x, box.y);
    pen.fillText(named[index].name, box.x, box.y);
  });
}

function paintPins(sheet, pins) {
  const { pen, camera, theme } = sheet;
  const radius = Math.max(camera.tile * 0.56, 6);
  pen.font = "600 11px Inter, system-ui, sans-serif";
  const labelled = pins.filter(({ label }) => label).map(({ at, label }) => {
    const [x, y] = camera.at(...at);
    return { x, y, label, radius, width: pen.measureText(label).width + 10 };
  });
  const boxes = placeLabels(labelled, camera.size);
  labelled.forEach(({ x, y }, index) => {
    const [dx, dy] = [boxes[index].x - x, boxes[index].y - y];
    const rim = radius / Math.hypot(dx, dy);
    pen.beginPath();
    pen.moveTo(x + dx * rim, y + dy * rim);
    pen.lineTo(x + dx, y + dy);
    strokeClearly(sheet, theme.highlight, 1.5);
  });
  for (const { at } of pins) {
    sheet.circle(...at, radius);
    strokeClearly(sheet, theme.highlight, 2.2);
  }
  boxes.forEach(({ x, y, width, height }, index) => {
    pen.beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, 4);
    Object.assign(pen, { fillStyle: theme.highlight }).fill();
    Object.assign(pen, { fillStyle: theme.paper }).fillText(labelled[index].label, x, y + 0.5);
  });
}

export function paintHighlight(sheet, { highlight, scene, labels }) {
  if (highlight.areas.length) {
    paintAreas(sheet, highlight, scene.is_tiled);
    for (const shape of scene.shapes) if (["text", "line"].includes(shape.kind)) sheet.shape(shape); // not veiled
  }
  if (highlight.arrows) paintArrows(sheet, highlight.arrows);
  sheet.trace(pairs(highlight.route));
  strokeClearly(sheet, sheet.theme.highlight, 3);
  paintNames(sheet, labels);
  paintPins(sheet, highlight.pins);
}

export function paintAgent(sheet, agent) {
  const { pen, camera, theme } = sheet;
  const { trail } = agent;
  Object.assign(pen, { strokeStyle: theme.agent, lineWidth: Math.min(Math.max(camera.tile * 0.14, 1.5), 3.5) });
  for (let end = 1; end < trail.length; end++) {
    pen.globalAlpha = (0.75 * end) / trail.length;
    sheet.trace([trail[end - 1], trail[end]]);
    pen.stroke();
  }
  pen.globalAlpha = 1;
  for (const shape of [...agent.marks, ...agent.actors]) {
    sheet.shape(shape);
    if (shape.kind === "circle") Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 1.5 }).stroke();
  }
  if (agent.aim) {
    sheet.circle(...agent.aim, Math.max(camera.tile * 0.6, 6));
    strokeClearly(sheet, theme.agent, 1.8);
  }
  if (!agent.at || agent.is_ball) return;
  sheet.circle(...agent.at, Math.max(camera.tile * 0.36, 4.5));
  Object.assign(pen, { fillStyle: theme.agent }).fill();
  Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 2 }).stroke();
}
