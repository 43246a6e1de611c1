// The Sessions page's input: which row's button was pressed, and files that are picked or dropped.

import { save } from "../download.mjs";

const set = (name, props) => dash_clientside.set_props(`sessions-${name}`, props);

function press({ verb, session, name, ended }) {
  set("pressed", { data: { verb, session, at: Date.now() } });
  set("name", { value: name });
  set("doomed", { children: name });
  set("first", { value: ended });
  set("last", { value: ended });
  if (verb !== "duplicate") set(`${verb}-problem`, { children: null });
  if (verb === "rename") requestAnimationFrame(() => document.getElementById("sessions-name").select());
}

const download = (url) => save(url).catch(({ message }) => set("pressed", { data: { problem: message, at: Date.now() } }));

async function upload(files) {
  const limit = Number(document.getElementById("sessions-upload").dataset.limit);
  for (const [place, file] of files.entries()) {
    const waiting = files.slice(place + 1).map(({ name }) => name);
    const tell = (outcome) => set("uploaded", { data: { file: file.name, waiting, at: Date.now(), ...outcome } });
    if (file.size > limit) return tell({ problem: `It is too large: the limit is ${limit / 1e6} MB.` });
    tell({});
    const outcome = await fetch(`sessions/upload?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file })
      .then((response) => response.json())
      .catch(() => ({ problem: "The server did not take it. Its terminal may show why." }));
    tell(outcome);
    if (outcome.problem) return;
  }
}

export function mount() {
  const root = document.getElementById("sessions");
  if (!root) return;
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, accept: ".askac,.toml" });
  picker.onchange = () => upload([...picker.files]).then(() => (picker.value = ""));
  root.onclick = (event) => {
    const [button, link] = [event.target.closest("button"), event.target.closest("a[data-download]")];
    if (link) event.preventDefault();
    if (link && event.detail < 2) download(link.href);
    if (button?.id === "sessions-upload") picker.click();
    if (button?.dataset.verb) press(button.dataset);
  };
  root.ondragover = (event) => event.preventDefault();
  root.ondrop = (event) => {
    event.preventDefault();
    upload([...event.dataTransfer.files]);
  };
  root.dataset.ready = "";
}

export function finish(done) {
  document.getElementById(done.dialog).close();
  if (done.download) download(done.download);
  return done;
}
