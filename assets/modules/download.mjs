// Saves what the server answers as a file. A refusal is thrown, and leaves the page where it is.

export async function save(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("The workbench does not answer.");
  });
  if (!response.ok) throw new Error(response.status < 500 ? await response.text() : "The server failed. Its terminal shows why.");
  const [, name] = response.headers.get("Content-Disposition").match(/.*filename\*?=(?:UTF-8'')?"?([^";]+)/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
