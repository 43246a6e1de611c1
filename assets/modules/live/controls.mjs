// Input. A control with data-view changes this tab's view; one with data-command is sent.

function valueOf(control) {
  if (control.dataset.stops) return `${JSON.parse(control.dataset.stops)[control.value]}`;
  if (control.tagName === "FORM") return control.querySelector("input").value;
  return control.dataset.value ?? (control.value || null);
}

export function listenToControls(root, link, signal) {
  function use(control) {
    const { view, command } = control.dataset;
    if (view) link.look({ [view]: valueOf(control) ?? "" });
    if (command) link.send(command, valueOf(control), { latestOnly: control.type === "range" });
  }
  const on = (event, selector, action) => root.addEventListener(event, (happened) => {
    const control = happened.target.closest(selector);
    if (control) action(control, happened);
  }, { signal });

  on("click", "button, [role=button]", use);
  on("click", "a[data-command]", (anchor, event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    anchor.closest("dialog")?.close();
    use(anchor);
  });
  on("input", "input[type=range], select", use);
  on("input", "input[type=text]", (field) => (field.dataset.typed = "yes"));
  on("change", "input[type=text]", (field) => (delete field.dataset.typed, use(field)));
  on("submit", "form[data-command]", (form, event) => (event.preventDefault(), use(form), form.reset()));
  on("keydown", "[role=button]", (control, { key }) => key === "Enter" && use(control));
}

export function listenToKeys(shortcuts, signal) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const action = shortcuts[key.length === 1 ? key.toLowerCase() : key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    // A control keeps the keys that it needs itself.
    if (target.closest("input[type=text], select, .dash-dropdown, .dash-dropdown-content") && key !== "Escape") return;
    if (target.matches("input[type=range]") && /^(Arrow|Home|End)/.test(key) && target.dataset.command !== "scrub") return;
    if (key === " " && target.matches("button") && tabbed) return;
    if (event.shiftKey && key.startsWith("Arrow")) return;
    event.preventDefault();
    action();
  }, { signal });

  // After a click the shortcuts still work; after Tab the keys are the control's, as everywhere.
  let tabbed = false;
  addEventListener("pointerup", () => (tabbed = false), { signal });
  addEventListener("change", ({ target }) => !tabbed && target.matches("#live select") && target.blur(), { signal });
  addEventListener("keyup", ({ key }) => (tabbed ||= key === "Tab"), { signal });
}
