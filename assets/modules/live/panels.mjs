// Parts that arrive as HTML, each for the element whose data-part names it.

// Names the same control before and after its panel is replaced.
function signature({ tagName, dataset, value, form }) {
  const fixed = tagName === "BUTTON" ? value : dataset.value;
  const command = (dataset.command ?? form?.dataset.command)?.replace("remove_", ""); // a toggle has two
  return [tagName, dataset.view, command, fixed].join();
}

export function replaceContent(panel, html) {
  const focused = panel.contains(document.activeElement) && signature(document.activeElement);
  const topic = () => panel.querySelector("[data-topic]")?.dataset.topic;
  const before = topic();
  panel.innerHTML = html;
  if (topic() !== before) requestAnimationFrame(() => panel.closest(".panel-body")?.scrollTo(0, 0));
  if (!focused) return;
  const controls = [...panel.querySelectorAll("button, select, input, [tabindex]")];
  controls.find((control) => signature(control) === focused)?.focus({ preventScroll: true });
}

// Controls with data-shows follow the session, except while they are being handled.
export function showValues(root, values, held) {
  for (const control of root.querySelectorAll("[data-shows]")) {
    const value = values[control.dataset.shows];
    const typing = control.type === "text" && control === document.activeElement && control.dataset.typed;
    if (control === held || typing) continue;
    if (!control.dataset.stops) {
      if (control.value !== `${value}`) control.value = value;
    } else {
      const apart = JSON.parse(control.dataset.stops).map((stop) => Math.abs(stop - value));
      control.value = apart.indexOf(Math.min(...apart));
      control.ariaValueText = value;
    }
  }
}

// Marks the running options in the tree, and the chosen one.
export function markBranch(tree, { running, chosen }) {
  for (const shape of tree.querySelectorAll(".running, .chosen")) shape.classList.remove("running", "chosen");
  const mark = (selector, name) => tree.querySelectorAll(selector).forEach((shape) => shape.classList.add(name));
  running.forEach((option, depth) => {
    mark(`[data-option="${option}"], [data-whole="${option}"][data-piece="${running[depth + 1]}"]`, "running");
  });
  mark(`[data-option="${chosen}"], [data-whole="${chosen}"]`, "chosen");
}
