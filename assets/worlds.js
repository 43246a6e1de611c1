// What Dash calls on the Worlds page. The editor is loaded only when that page is opened.
// A classic script, so that Dash finds these two functions as soon as the page is laid out.

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  worlds: {
    show: async (loaded, first) => (await import("./modules/world-editor.mjs")).show(loaded, first),
    overlay: async (picture) => (await import("./modules/world-editor.mjs")).overlay(picture),
  },
});
