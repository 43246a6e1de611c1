// Keeps Explore's progress, charts and table in step with its controls and with the sweep.
// Dash's own callbacks drop an answer that is overtaken, and never ask again after one that fails.

const RETRY_MS = 1000;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let current = new AbortController(); // of the choices on screen

// Asks until there is an answer. Gives none once the choices have changed or the page is left.
async function ask(address, question, root, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question), signal };
  const isWanted = () => root.isConnected && !signal.aborted;
  for (; isWanted(); await sleep(RETRY_MS)) {
    const answer = await fetch(address, request).then((response) => response.ok && response.json()).catch(() => null);
    if (answer && isWanted()) return answer;
  }
}

async function keepUp(asked, root, signal) {
  root.ariaBusy = true;
  for (let answer = {}; (answer = await ask("explore/view", { ...asked, status: answer.status }, root, signal)); ) {
    for (const [id, props] of Object.entries(answer.props)) dash_clientside.set_props(id, props);
    root.ariaBusy = false;
    if (!answer.again) return;
    await sleep(answer.again);
  }
}

window.dash_clientside ??= {};
window.dash_clientside.explore = {
  follow(values, ids, sweep) {
    const root = document.querySelector(".explore .sweep");
    if (!root) return dash_clientside.no_update;
    const asked = { sweep, chosen: Object.fromEntries(ids.map((id, place) => [id["explore-choice"], values[place]])) };
    current.abort();
    current = new AbortController();
    keepUp(asked, root, current.signal);
    return asked;
  },

  // dash-ag-grid's own bridge mixes up requests that overlap.
  async feedTable(done, _, asked) {
    if (done == null || asked.chosen.tab === "charts") return;
    const { signal } = current;
    const root = document.querySelector(".explore .sweep");
    const grid = await dash_ag_grid.getApiAsync("explore-table");
    if (signal.aborted) return;
    if (grid.getGridOption("datasource")?.signal === signal) return grid.refreshInfiniteCache();
    grid.setGridOption("datasource", {
      signal,
      async getRows({ startRow, endRow, sortModel, successCallback }) {
        const answer = await ask("explore/rows", { ...asked, request: { startRow, endRow, sortModel } }, root, signal);
        if (answer) successCallback(answer.rows, answer.count);
      },
    });
  },
};
