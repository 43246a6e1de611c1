// The theme switch, and the buttons that open and close dialogs.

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
