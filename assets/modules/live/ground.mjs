// What lies under the graph: the world, and a tile of colour for each visited state.

import { pixel, raster } from "./sheet.mjs";

const WASH = 0.2; // of a community's colour, under its nodes
const SUBGOAL = 1;

// For each node an index into `colours`: of the layer if there is one, or else of its community.
function tileColours({ tints, layer, detail }, theme, palette) {
  if (layer) return { indices: layer.levels, colours: [...palette.ramps[layer.name], theme.no_value], opacity: layer.opacity[theme.name] };
  return { indices: tints.community, colours: palette.communities, opacity: detail.rows.length ? WASH : 0.9 };
}

export function tileRaster(parts, camera, theme, palette) {
  const { nodes, tints, detail } = parts;
  const { indices, colours, opacity } = tileColours(parts, theme, palette);
  const values = colours.map((colour) => pixel(colour, opacity));
  const subgoal = detail.rows.length ? null : pixel(theme.subgoal);
  return raster(camera.tiles, (pixels) => {
    for (let row = 0; row < indices.length; row++) {
      const value = (tints.role[row] === SUBGOAL && subgoal) || values[indices[row]];
      pixels[camera.tileAt(nodes.x[row], nodes.y[row])] = value;
    }
  });
}

// Where nodes lie anywhere, each gets a disc instead of a tile.
function paintDiscs(sheet, parts, palette) {
  const { indices, colours, opacity } = tileColours(parts, sheet.theme, palette);
  sheet.pen.globalAlpha = opacity;
  indices.forEach((index, row) => {
    sheet.pen.fillStyle = colours[index];
    sheet.circle(parts.nodes.x[row], parts.nodes.y[row], Math.max(sheet.camera.tile * 0.45, 1));
    sheet.pen.fill();
  });
  sheet.pen.globalAlpha = 1;
}

export function paintGround(sheet, parts, { world, tiles }, palette) {
  const { shapes } = parts.scene;
  if (world) sheet.stretch(world);
  for (const shape of shapes) if (shape.role === "floor") sheet.shape(shape);
  if (tiles) sheet.stretch(tiles);
  else paintDiscs(sheet, parts, palette);
  for (const shape of shapes) if (shape.role !== "floor") sheet.shape(shape);
}
