// The Worlds page: takes strokes, keys and files, and tells the server of each new draft.

import { WorldCanvas } from "./world-canvas.mjs";
import { History } from "./world-history.mjs";

const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const DIGIT_ZERO = 48;

const history = new History();
const element = (name) => document.getElementById(`worlds-${name}`);
const set = (name, props) => window.dash_clientside.set_props(`worlds-${name}`, props);
const brushes = () => document.querySelectorAll("#worlds [data-brush]");
const kindNamed = (name) => stage.kinds.indexOf(name);
const isEnd = (kind) => kind === kindNamed("start") || kind === kindNamed("goal");
const stateOf = ([column, row]) => row * stage.grid.width + column;
let stage, brush, stroke;

export function show(loaded, first) {
  if (stage?.canvas !== element("canvas")) mount();
  if (loaded || !history.now) history.push(loaded ?? first);
  if (location.search) window.history.replaceState(null, "", location.pathname); // for a reload
  present();
  stage.fit();
  return null; // no refusal
}

export function overlay(picture) {
  if (!stage || !picture || stroke) return;
  const image = picture.image && Object.assign(new Image(), { src: picture.image, onload: () => stage.draw() });
  stage.picture = { ...picture, image };
  stage.draw();
}

function present() {
  stroke = null;
  const { grid, name } = history.now;
  const digits = grid && new TextEncoder().encode(grid.kinds);
  const resized = grid?.width !== stage.grid?.width || digits?.length !== stage.grid?.kinds.length;
  stage.grid = grid && { ...grid, kinds: digits.map((digit) => digit - DIGIT_ZERO), rewards: { ...grid.rewards } };
  stage.picture = {};
  stage.canvas.classList.toggle("editable", Boolean(grid));
  stage.rasterise();
  if (resized) {
    pointAt(null);
    stage.fit();
  }
  set("name", { value: name });
  announce();
}

function announce() {
  element("undo").disabled = !history.past.length;
  element("redo").disabled = !history.future.length;
  set("draft", { data: { ...history.now } });
  set("refusal", { children: null });
  set("listed", { value: null });
}

function mount() {
  const page = document.getElementById("worlds");
  const canvas = element("canvas");
  stage = new WorldCanvas(canvas);
  choose(brush ?? kindNamed("wall"));
  for (const button of brushes()) button.onclick = () => choose(Number(button.dataset.brush));
  element("undo").addEventListener("click", () => travel("undo"));
  element("redo").addEventListener("click", () => travel("redo"));
  element("fit").addEventListener("click", () => stage.fit());
  element("upload").addEventListener("click", () => {
    const picker = Object.assign(document.createElement("input"), { type: "file" });
    picker.onchange = () => upload(picker.files[0]);
    picker.click();
  });
  set("upload", { disabled: false });
  page.addEventListener("input", ({ target }) => {
    if (target.id === "worlds-name") history.replace({ ...history.now, name: target.value });
  });
  page.ondragover = page.ondragleave = page.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    page.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") upload(event.dataTransfer.files[0]);
  };
  Object.assign(canvas, {
    onpointerdown: press,
    onpointermove: move,
    onlostpointercapture: finishStroke,
    onpointerleave: () => pointAt(null),
    onkeydown: type,
    oncontextmenu: (event) => event.preventDefault(),
    onwheel: (event) => {
      event.preventDefault();
      stage.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    },
  });
}

function choose(kind) {
  brush = kind;
  for (const button of brushes()) {
    button.setAttribute("aria-pressed", Number(button.dataset.brush) === kind);
    button.firstChild.style.background = stage.theme[stage.kinds[button.dataset.brush]];
  }
}

function travel(way) {
  history[way]();
  present();
}

function upload(file) {
  if (!file) return;
  const reader = new FileReader();
  reader.onload = () => set("file", { data: { name: file.name, base64: reader.result.split(",")[1] ?? "" } });
  // One byte past the limit is enough for the server to refuse a file of any size.
  reader.readAsDataURL(file.slice(0, Number(element("upload").dataset.limit) + 1));
}

function press(event) {
  stage.canvas.setPointerCapture(event.pointerId);
  if (!stage.grid || event.button === 1 || event.altKey) return;
  const cell = stage.cellAt(event.offsetX, event.offsetY);
  const there = isInside(cell) && stage.grid.kinds[stateOf(cell)];
  if (event.button === 2) beginStroke(kindNamed("floor"), cell);
  else if (isEnd(there)) stroke = { kind: there, last: cell, under: kindNamed("floor") };
  else beginStroke(brush, cell, event.shiftKey);
}

function move(event) {
  const cell = stage.cellAt(event.offsetX, event.offsetY);
  if (stroke) (isEnd(stroke.kind) ? carry : extendStroke)(cell);
  else if (stage.canvas.hasPointerCapture(event.pointerId)) stage.pan(event.movementX, event.movementY);
  pointAt(cell);
}

function type(event) {
  if (!stage.grid) return;
  const [column, row] = stage.cursor ?? [0, 0];
  if (event.key in ARROWS) {
    const next = [column + ARROWS[event.key][0], row + ARROWS[event.key][1]];
    if (!stage.cursor || isInside(next)) pointAt(stage.cursor ? next : [0, 0]);
  } else if (event.key === " " && stage.cursor) {
    beginStroke(brush, stage.cursor, event.shiftKey);
    finishStroke();
  } else return;
  event.preventDefault();
}

function isInside([column, row]) {
  return stage.grid && column >= 0 && row >= 0 && column < stage.grid.width && row < stage.height;
}

function pointAt(cell) {
  stage.cursor = cell && isInside(cell) ? cell : null;
  element("cursor").value = stage.cursor ? `row ${cell[1]}, column ${cell[0]}` : "";
  stage.draw();
}

function beginStroke(kind, cell, adds) {
  stroke = { kind, last: cell };
  if (!isEnd(kind)) return extendStroke(cell);
  if (!isInside(cell)) return (stroke = null);
  if (!adds) {
    stage.grid.kinds = stage.grid.kinds.map((old) => (old === kind ? kindNamed("floor") : old));
    stage.rasterise();
  }
  stroke.under = stage.grid.kinds[stateOf(cell)];
  stage.paint(...cell, kind);
}

// A start or a goal follows the pointer, and the cells that it crosses stay as they were.
function carry(cell) {
  if (!isInside(cell) || isEnd(stage.grid.kinds[stateOf(cell)])) return;
  stage.paint(...stroke.last, stroke.under);
  Object.assign(stroke, { last: cell, under: stage.grid.kinds[stateOf(cell)] });
  stage.paint(...cell, stroke.kind);
}

// A quick drag skips cells between two events, so the whole line between them is painted.
function extendStroke(cell) {
  const [column, row] = stroke.last;
  const length = Math.max(Math.abs(cell[0] - column), Math.abs(cell[1] - row), 1);
  for (let along = 0; along <= length; along++) {
    const x = Math.round(column + ((cell[0] - column) * along) / length);
    const y = Math.round(row + ((cell[1] - row) * along) / length);
    if (!isInside([x, y])) continue;
    stage.paint(x, y, stroke.kind);
    delete stage.grid.rewards[stateOf([x, y])];
  }
  stroke.last = cell;
}

function finishStroke() {
  if (!stroke) return;
  if (isEnd(stroke.kind)) delete stage.grid.rewards[stateOf(stroke.last)];
  stroke = null;
  const kinds = new TextDecoder().decode(stage.grid.kinds.map((kind) => kind + DIGIT_ZERO));
  const grid = { ...stage.grid, kinds, rewards: { ...stage.grid.rewards } };
  const { now } = history;
  if (JSON.stringify(grid) !== JSON.stringify(now.grid)) {
    // Results are labelled by name, so an edited map must not pass for the one that it came from.
    const name = now.edited ? now.name : now.name.replace(/(-edited)?$/, "-edited");
    history.push({ ...now, grid, name, notes: [], edited: true });
    set("name", { value: name });
  }
  announce();
}

addEventListener("keydown", (event) => {
  const way = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  const isTyping = event.target.matches("input, textarea");
  if (!way || !(event.ctrlKey || event.metaKey) || isTyping || !element("canvas")) return;
  event.preventDefault();
  travel(way);
});

addEventListener("theme", () => {
  if (!element("canvas")) return;
  choose(brush);
  stage.rasterise();
});
