// Feeds Explore's table. dash-ag-grid's own bridge mixes up requests that overlap.

const ROWS = "explore/rows";

window.dash_clientside ??= {};
window.dash_clientside.explore = {
  async feedTable(query) {
    if (!query) return;
    const grid = await dash_ag_grid.getApiAsync("explore-table");
    const asked = JSON.stringify({ ...query, done: null });
    if (grid.getGridOption("datasource")?.asked === asked) return grid.refreshInfiniteCache();
    grid.setGridOption("datasource", {
      asked,
      async getRows({ startRow, endRow, sortModel, successCallback, failCallback }) {
        const body = JSON.stringify({ ...query, request: { startRow, endRow, sortModel } });
        const headers = { "Content-Type": "application/json" };
        const response = await fetch(ROWS, { method: "POST", headers, body }).catch(() => null);
        if (!response?.ok) return failCallback();
        const { rows, count } = await response.json();
        successCallback(rows, count);
      },
    });
  },
};
