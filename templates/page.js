// What every page does: filters its long tables, and follows a run that goes on.
"use strict";

const byId = (/** @type {string} */ id) => document.getElementById(id);
const RELOAD_INTERVAL = 15000;
const POLL_INTERVAL = 1000;

/** @param {HTMLInputElement} box keeps the rows of its table that have every word in it */
function filterRows(box) {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const section = box.closest("section");
  const rows = [...section.querySelectorAll("tbody tr")];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  section.querySelector(".no-rows").hidden = rows.some((row) => !row.hidden);
}

/** @param {Document} newer puts its figures in place of these, and leaves the reader where they are */
function replaceFigures(newer) {
  const landmark = [...document.querySelectorAll("section[id]")].find((section) => section.getBoundingClientRect().bottom > 0);
  const top = scrollY > 0 ? landmark?.getBoundingClientRect().top : undefined;
  const focused = document.activeElement.closest("#results section")?.id;
  const tables = [...document.querySelectorAll("#results .scroll")].map((table) => {
    const section = table.closest("section");
    return { id: section.id, place: [table.scrollLeft, table.scrollTop], box: section.querySelector(".row-filter") };
  });
  for (const id of ["heading", "results"]) byId(id).replaceWith(newer.getElementById(id));
  for (const { id, place, box } of tables) {
    const newBox = byId(id)?.querySelector(".row-filter");
    if (box && newBox) {
      newBox.replaceWith(box);
      filterRows(box);
      if (id === focused) box.focus({ preventScroll: true });
    }
    byId(id)?.querySelector(".scroll").scrollTo(...place);
  }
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

document.addEventListener("input", (event) => event.target.matches(".row-filter") && filterRows(event.target));
if (document.body.dataset.version) {
  setTimeout(followServer, POLL_INTERVAL);
} else if ("running" in document.body.dataset) {
  // A file can only be reloaded, which must not happen while the reader is busy with it.
  let touched = false;
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => { touched = true; });
  setTimeout(() => touched || location.reload(), RELOAD_INTERVAL);
}
