// A shared page: Live's viewer, or Compare's columns, on frames that are in the file itself.

import { unpack } from "../live/link.mjs";
import { Viewer } from "../live/viewer.mjs";
import { Columns } from "../sessions/columns.mjs";
import { RecordedLink } from "./link.mjs";

const byId = (id) => document.getElementById(id);

async function readRecord() {
  const text = atob(byId("record").textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return unpack(await new Response(stream).arrayBuffer());
}

let leave = () => {};

function show(template) {
  leave();
  const main = document.querySelector("main");
  main.replaceChildren(byId(template).content.cloneNode(true));
  const graphs = [...main.querySelectorAll("[data-cytoscape]")].map((holder) => {
    const graph = ReactDOM.createRoot(holder);
    graph.render(React.createElement(dash_cytoscape.Cytoscape, { ...JSON.parse(holder.dataset.cytoscape), setProps() {} }));
    return graph;
  });
  leave = () => graphs.forEach((graph) => graph.unmount());
  return main.firstElementChild;
}

function showOne(record, run, step, back) {
  const link = new RecordedLink(record, run);
  const viewer = new Viewer(show("one"), link);
  byId("replay-name").textContent = run.name;
  byId("replay-note").textContent = run.note;
  byId("replay-back").onclick = () => (viewer.controller.abort(), back());
  link.send("seek", step);
  viewer.listen();
  viewer.run();
}

function showSeveral(record, place) {
  const { runs, stops } = record;
  const links = runs.map((run) => new RecordedLink(record, run));
  const columns = new Columns(show("several"), links, stops.map(({ episode }) => episode), {
    onMove(at) {
      links.forEach((link, column) => link.send("seek", stops[at].steps[column]));
      byId("compare-cursor").innerHTML = stops[at].cursor;
    },
    onOpen(column, at) {
      for (const watch of columns.watches) watch.controller.abort();
      showOne(record, runs[column], stops[at].steps[column], () => showSeveral(record, at));
    },
  });
  columns.goTo(place);
}

readRecord().then((record) => {
  const [run] = record.runs;
  if (record.stops.length) showSeveral(record, record.stops.length - 1);
  else showOne(record, run, new URLSearchParams(location.hash.slice(1)).get("step") ?? run.start);
});
