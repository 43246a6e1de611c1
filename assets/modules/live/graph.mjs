// The graph in cytoscape. Elements are edited in place, since resending them costs far more.

export const UNIT = 20; // cytoscape's units from one node to the next
const MOST_IDLE_FRAMES = 10; // cytoscape sharpens its textures in those after a redraw

function stylesheet(theme, communities, plain) {
  const sized = (size) => ({ width: size * UNIT, height: size * UNIT });
  const rule = (selector, style) => ({ selector, style });
  const ring = (width, colour) => ({ "border-width": width * UNIT, "border-color": colour });
  return [
    rule("core", { "active-bg-opacity": 0 }),
    rule("node", { ...sized(0.46), events: "no", ...ring(plain ? 0 : 0.07, theme.paper) }),
    ...communities.map((colour, index) => rule(`.c${index}`, { "background-color": colour })),
    rule(".subgoal", { ...sized(0.62), ...ring(0.12, theme.subgoal) }),
    rule(".goal", { ...sized(0.95), shape: "star", "background-color": theme.ink, "border-width": 0 }),
    rule("edge", { "curve-style": "haystack", "haystack-radius": 0, "line-color": plain ? theme.edge : theme.ink, "line-opacity": plain ? 1 : 0.25, events: "no" }),
    ...[0.025, 0.04, 0.065, 0.11].map((width, index) => rule(`.w${index}`, { width: width * UNIT })),
  ];
}

// Cytoscape's loop asks for every frame, even with nothing to draw. That keeps an idle tab busy, and
// makes each change on the page wait for the display's next tick. So the loop is ended once it has
// been idle, and the next redraw starts it again. Only a renderer that seems destroyed ends it.
function stopWhenIdle(renderer) {
  const { redraw } = renderer;
  renderer.redraw = (options) => (redraw.call(renderer, options), renderer.startRenderLoop());
  let idleFrames = 0;
  renderer.beforeRender((willDraw) => {
    idleFrames = willDraw ? 0 : idleFrames + 1;
    if (idleFrames < MOST_IDLE_FRAMES) return;
    // In the next frame, these two run just before the loop and just after it.
    requestAnimationFrame(() => (renderer.destroyed = true));
    queueMicrotask(() => requestAnimationFrame(() => {
      Object.assign(renderer, { destroyed: renderer.cy.destroyed(), renderLoopStarted: false });
      if (renderer.requestedFrame) renderer.startRenderLoop();
    }));
  }, 0);
}

export class Graph {
  #drawn = new Map(); // by id: { element, classes, position }

  constructor(cy) {
    this.cy = cy;
    cy.off("add remove dragfree"); // or dash-cytoscape would copy every element back into Dash
    cy.elements().remove();
    if (!cy.scratch("stopsWhenIdle")) stopWhenIdle(cy.scratch("stopsWhenIdle", true).renderer());
  }

  restyle(theme, communities, plain) {
    this.cy.style(stylesheet(theme, communities, plain));
  }

  // `toModel(x, y)` gives a position in cytoscape's units.
  sync({ nodes, tints, detail }, toModel) {
    const wanted = new Map();
    for (const row of detail.rows) {
      const classes = `c${tints.community[row]} ${["", "subgoal", "goal"][tints.role[row]]}`;
      const id = `${nodes.state[row]}`;
      wanted.set(id, { data: { id }, classes, position: toModel(nodes.x[row], nodes.y[row]) });
    }
    detail.widths.forEach((width, edge) => {
      const [source, target] = [`${detail.u[edge]}`, `${detail.v[edge]}`];
      const id = `${source}-${target}`;
      wanted.set(id, { data: { id, source, target }, classes: `w${width}` });
    });
    this.cy.batch(() => {
      this.#removeAllBut(wanted);
      this.#addOrEdit(wanted);
    });
  }

  #removeAllBut(wanted) {
    const gone = [...this.#drawn].filter(([id]) => !wanted.has(id));
    if (gone.length) this.cy.collection(gone.map(([, { element }]) => element)).remove();
    for (const [id] of gone) this.#drawn.delete(id);
  }

  #addOrEdit(wanted) {
    const added = [];
    for (const [id, want] of wanted) {
      const drawn = this.#drawn.get(id);
      if (!drawn) {
        added.push(want);
        continue;
      }
      if (drawn.classes !== want.classes) drawn.element.classes((drawn.classes = want.classes));
      const [was, now] = [drawn.element.position(), want.position];
      if (now && (was.x !== now.x || was.y !== now.y)) drawn.element.position(now);
    }
    if (!added.length) return;
    this.cy.add(added).forEach((element) => {
      this.#drawn.set(element.id(), { element, classes: wanted.get(element.id()).classes });
    });
  }
}
