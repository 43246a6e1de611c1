// What every page shares: the theme switch, dialogs, double clicks and early keys.

function switchTheme() {
  const root = document.documentElement;
  localStorage.theme = root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  dispatchEvent(new Event("theme"));
}

addEventListener("click", ({ target }) => {
  const button = target.closest?.("button");
  if (!button) return;
  if (button.id === "theme") switchTheme();
  document.getElementById(button.dataset.closes)?.close();
  document.getElementById(button.dataset.opens)?.showModal();
});

// The second click of a double click does not reach a control with data-once.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest?.("[data-once]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, { capture: true });

// A page is on screen, with its controls disabled, a little before its script has loaded. Keys that
// are pressed meanwhile are pressed again once the script says that it is listening.
const earlyKeys = [];
addEventListener("keydown", (event) => document.querySelector("main fieldset:disabled") && earlyKeys.push(event));
addEventListener("listening", () => {
  for (const event of earlyKeys.splice(0)) event.target.dispatchEvent(new KeyboardEvent("keydown", event));
});
