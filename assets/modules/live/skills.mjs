// Paints the small maps of the Skills layer, from askac_core/web/live/skills.py.

import { Camera } from "./camera.mjs";
import { pairs, paintArrows } from "./overlay.mjs";
import { Sheet, cellRaster } from "./sheet.mjs";

const MARGIN = 2;
const MOST_DOTS = 5; // more ends than this are an area
const LEAST_ARROW = 6.5; // pixels; on a finer map, one arrow stands for several states

// Has what a camera needs of cytoscape, for a map that cannot be moved.
function fixedViewport({ clientWidth, clientHeight }) {
  let view;
  return {
    width: () => clientWidth,
    height: () => clientHeight,
    zoom: () => view.zoom,
    pan: () => view.pan,
    zoomRange() {},
    viewport: (fitted) => (view = fitted),
  };
}

function paintGraph({ pen, camera, theme }, { nodes, detail }) {
  const places = new Map([...detail.rows].map((row) => [nodes.state[row], camera.at(nodes.x[row], nodes.y[row])]));
  pen.beginPath();
  detail.u.forEach((state, edge) => (pen.moveTo(...places.get(state)), pen.lineTo(...places.get(detail.v[edge]))));
  Object.assign(pen, { strokeStyle: theme.edge, lineWidth: 0.6 }).stroke();
}

function paintStates(sheet, points, colour, { scene, block }) {
  const { pen, camera } = sheet;
  const side = camera.tile * block;
  pen.beginPath();
  for (const [x, y] of pairs(points).map((point) => camera.at(...point))) {
    const corner = (at) => at - camera.tile / 2 - 0.2; // they overlap a little, or seams would show
    if (scene.is_tiled) pen.rect(corner(x), corner(y), side + 0.4, side + 0.4);
    else pen.roundRect(x - side / 2, y - side / 2, side, side, side);
  }
  Object.assign(pen, { fillStyle: colour, globalAlpha: 0.4 }).fill();
  pen.globalAlpha = 1;
}

function spacedArrows(camera, { starts, headings }, tiles) {
  const [byPlace, corner] = [new Map(), camera.at(...camera.origin)];
  pairs(starts).forEach((point, index) => {
    const place = camera.at(...point).map((at, axis) => Math.floor((at - corner[axis]) / (tiles * camera.tile))).join();
    if (tiles === 1 || !byPlace.has(place)) byPlace.set(tiles === 1 ? index : place, index);
  });
  const rows = (flat) => Float32Array.from([...byPlace.values()].flatMap((index) => [flat[2 * index], flat[2 * index + 1]]));
  return { points: rows(starts), headings: rows(headings) };
}

export function paintSkillMaps(root, parts, theme) {
  const all = parts["skill-maps"];
  let world;
  for (const canvas of root.querySelectorAll("canvas[data-skill]")) {
    const skill = all.maps[canvas.dataset.skill];
    if (!skill || Math.min(canvas.clientWidth, canvas.clientHeight) <= 2 * MARGIN) continue;
    const [sheet, camera] = [new Sheet(canvas), new Camera(fixedViewport(canvas), all.scene)];
    camera.fit(MARGIN);
    // On a dark page, a floor with no wall around it would not show.
    const pen = sheet.begin(camera, theme.name === "dark" ? { ...theme, floor: theme.rule } : theme);
    world ??= all.scene.cells && cellRaster(camera.tiles, all.scene.cells, parts.palette.kinds, theme);
    if (world) sheet.stretch(world);
    for (const shape of all.scene.shapes) sheet.shape(shape);
    if (!all.scene.is_tiled) paintGraph(sheet, parts);
    paintStates(sheet, skill.starts, all.colours.start, all);
    const ends = pairs(skill.ends);
    pen.fillStyle = all.colours.end;
    if (ends.length > MOST_DOTS) paintStates(sheet, skill.ends, all.colours.end, all);
    else for (const point of ends) sheet.circle(...point, Math.max(camera.tile * 0.45, 3.5)), pen.fill();
    const tiles = Math.max(all.block, Math.ceil(LEAST_ARROW / camera.tile));
    paintArrows(sheet, spacedArrows(camera, skill, all.scene.is_tiled ? tiles : 1), 0.36 * Math.max(LEAST_ARROW, camera.tile));
    Object.assign(pen, { fillStyle: theme.paper, strokeStyle: all.colours.end, lineWidth: 1.5 });
    for (const point of pairs(skill.joints)) sheet.circle(...point, 2.6), pen.fill(), pen.stroke();
  }
}
