// The Share button: it waits for the page of some sessions, and saves it.

import { save } from "../download.mjs";

export async function share(sessions) {
  const [button, dialog] = ["share", "share-problem"].map((id) => document.getElementById(id));
  Object.assign(button, { disabled: true, textContent: "Preparing…" });
  try {
    await save(`share?sessions=${sessions}`);
  } catch ({ message }) {
    dialog.querySelector(".message span").textContent = message;
    dialog.showModal();
  }
  Object.assign(button, { disabled: false, textContent: "Share" });
}
