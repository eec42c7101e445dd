// Follows a run that goes on.
"use strict";

const RELOAD_INTERVAL = 15000;
const POLL_INTERVAL = 1000;

/** @param {Document} newer puts its figures in place of these, and leaves the reader where they are */
function replaceFigures(newer) {
  const landmark = [...document.querySelectorAll("section[id]")].find((section) => section.getBoundingClientRect().bottom > 0);
  const top = scrollY > 0 ? landmark?.getBoundingClientRect().top : undefined;
  for (const id of ["heading", "results"]) update(byId(id), newer.getElementById(id));
  if (top !== undefined && byId(landmark.id)) scrollBy(0, byId(landmark.id).getBoundingClientRect().top - top);
}

async function followServer() {
  try {
    if (await (await fetch("version")).text() !== document.body.dataset.version) {
      const newer = new DOMParser().parseFromString(await (await fetch(".")).text(), "text/html");
      const [version, games] = [newer.body.dataset.version, newer.getElementById("games")];
      replaceFigures(newer);
      if (games) await followRun(JSON.parse(games.textContent)[0]);
      document.body.dataset.version = version;
    }
    byId("offline").hidden = true;
  } catch {
    byId("offline").hidden = false;
  }
  setTimeout(followServer, POLL_INTERVAL);
}

if (document.body.dataset.version) {
  setTimeout(followServer, POLL_INTERVAL);
} else if ("running" in document.body.dataset) {
  // A file can only be reloaded, which must not happen while the reader is busy with it.
  let touched = false;
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => { touched = true; });
  setTimeout(() => touched || location.reload(), RELOAD_INTERVAL);
}
