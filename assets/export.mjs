// The export dialog's preview waits for a pause in typing. Its downloads read the form as it is.

const PAUSE_MS = 450;
let changes = 0;

window.dash_clientside ??= {};
window.dash_clientside.export = {
  async afterTyping() {
    const change = ++changes;
    document.getElementById("export-picture").ariaBusy = true;
    const isTyping = document.activeElement.matches("#export :is(textarea, input:not([type=radio], [type=checkbox]))");
    if (isTyping) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    return change === changes ? change : dash_clientside.no_update;
  },
};
