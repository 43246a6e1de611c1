// The Live page: a viewer that is linked to a worker, with plotly's curves and Dash's dialogs.

import { Link } from "./link.mjs";
import { paintSkillMaps } from "./skills.mjs";
import { Viewer } from "./viewer.mjs";

const PROBLEM_MS = 7000;
const CURVES_MS = 750; // while playing; plotly takes a frame or two to redraw
const byId = (id) => document.getElementById(id);

class LivePage extends Viewer {
  #problemUntil = 0;
  #curvesDue = 0;

  paint(frame) {
    const putOff = super.paint(frame);
    if (frame.parts.curves && frame.playing && performance.now() < this.#curvesDue) putOff.push("curves");
    else if (frame.parts.curves) this.#paintCurves(frame.parts.curves);
    if (frame.parts.skills || frame.parts["skill-maps"]) this.#paintSkills();
    if (frame.open) dash_clientside.set_props("url", { href: frame.open });
    if (frame.problem) {
      this.#sayForAWhile(frame.problem);
      for (const option of this.root.querySelectorAll(".toolbar option")) option.selected = option.defaultSelected;
    }
    return putOff;
  }

  listen() {
    super.listen();
    const resizing = new ResizeObserver(() => this.#paintSkills());
    resizing.observe(this.root.querySelector(".map-panel"));
    this.signal.addEventListener("abort", () => resizing.disconnect());
    addEventListener("theme", () => this.#paintSkills(), { signal: this.signal });
  }

  // Plotly holds the page up for most of a second as it loads, so it comes after the first frame.
  #paintCurves(figure) {
    const holder = byId("live-curves");
    this.#curvesDue = performance.now() + CURVES_MS;
    if (holder.firstChild) return dash_clientside.set_props("live-plot", { figure });
    const plot = JSON.parse(holder.dataset.plot);
    dash_clientside.set_props(holder.id, { children: { ...plot, props: { ...plot.props, figure } } });
  }

  #paintSkills() {
    if (this.parts.skills) paintSkillMaps(this.root, this.parts, this.map.theme);
  }

  // In place, since Dash would take a second to build the page anew.
  turnTo(session) {
    if (session === this.link.session) return;
    super.turnTo(session);
    if (location.search !== `?session=${session}`) history.pushState(null, "", `./?session=${session}`);
    dash_clientside.set_props("live-session", { data: session });
  }

  pick(state, point) {
    const { tool = "inspect" } = this.link.view;
    if (tool === "goal" && state !== null) this.link.send("new_goal", state);
    else if (tool !== "inspect") this.link.send("edit", point);
    else if (state === null) this.link.send("choose", point);
    else this.link.look({ chosen: `state:${state}` });
  }

  report(error, lostCommand) {
    if (!error) return performance.now() > this.#problemUntil && this.#say("");
    if (error.cause === 401) return this.#say("The workbench was restarted. Open the address that it printed.");
    if (error.cause >= 500) return this.#say("The server failed to draw this moment. Its terminal shows why.");
    if (error.cause) return this.#say(error.message);
    if (!lostCommand) return performance.now() > this.#problemUntil && this.#say("The connection is lost. Trying again…");
    return this.#sayForAWhile("The connection is lost, and what you just pressed may not have arrived.");
  }

  #sayForAWhile(text) {
    this.#say(text);
    this.#problemUntil = performance.now() + PROBLEM_MS;
  }

  #say(text) {
    const trouble = byId("live-trouble");
    if (trouble && trouble.textContent !== text) Object.assign(trouble, { textContent: text, hidden: !text });
  }

  get shortcuts() {
    return { ...super.shortcuts, b: () => this.link.send("bookmark") };
  }
}

let page;

// What the export dialog offers first.
export function onShow() {
  return { sessions: [page.link.session], ...page.parts.export };
}

// After the form of parameters has been submitted.
export function show(session) {
  byId("live-parameters").close();
  page.turnTo(session);
  page.link.look({});
}

export function mount(session) {
  const root = byId("live");
  if (!root) return session;
  // A reload must come back to this session, and not jump to a bookmark's moment again.
  history.replaceState(history.state, "", `./?session=${session}`);
  page = new LivePage(root, new Link(session, { wholePage: true }));
  addEventListener("popstate", () => {
    const earlier = new URLSearchParams(location.search).get("session");
    if (earlier && location.pathname === new URL(document.baseURI).pathname) page.turnTo(earlier);
  }, { signal: page.signal });
  page.listen();
  page.run();
  return session;
}
