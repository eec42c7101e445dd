// What a run's page does apart from its games: it copies texts, tells a chart's values and follows the run.

const SVG_TAGS = new Set(["svg", "g", "rect", "circle", "path", "text", "polyline"]);
const RELOAD_INTERVAL = 15000;
const POLL_INTERVAL = 1000;
const COPIED_TIME = 1500;
/** A running run writes its page far more often than this. */
const LONGEST_SILENCE = 30 * 60 * 1000;
const page = document.body.dataset;

/** Text always goes in as text, never as markup. @param {string} tag @param {Object} attributes @param {...(Node|string)} children @returns {Element} */
function element(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {HTMLButtonElement} button @param {string} text is shown to be copied by hand, if the browser refuses */
async function copy(button, text) {
  byId("by-hand")?.remove();
  try {
    await navigator.clipboard.writeText(text);
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), COPIED_TIME);
  } catch {
    button.parentElement.append(element("textarea", { id: "by-hand", rows: 5, readonly: "", "aria-label": "Copy this" }, text));
    byId("by-hand").select();
  }
}

/** @param {PointerEvent} event over a chart, whose `data-values` list each point's place and text, it tells the nearest point */
function showTip(event) {
  const chart = event.target.closest?.("svg[data-values]");
  const points = chart ? JSON.parse(chart.dataset.values) : [];
  const tip = byId("tip");
  tip.hidden = points.length === 0;
  if (tip.hidden) return;
  const toScreen = chart.getScreenCTM();
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
  // The pointer follows a curve from left to right, and its height only chooses among curves.
  const distance = ([x, y]) => Math.hypot(x - pointer.x, (y - pointer.y) / 8);
  const [x, y, text] = points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest));
  const place = new DOMPoint(x, y).matrixTransform(toScreen);
  const label = element("span", {}, text);
  tip.replaceChildren(label);
  tip.style.translate = `${place.x}px ${place.y}px`;
  const left = Math.min(place.x - label.offsetWidth / 2, document.documentElement.clientWidth - label.offsetWidth);
  label.style.left = `${Math.max(0, left) - place.x}px`;
}

/** @param {Document} newer puts its results in place of these, and leaves the reader where they are */
function replaceResults(newer) {
  const isInView = (part) => part.getBoundingClientRect().bottom > 0 && part.getBoundingClientRect().top < innerHeight;
  const inView = [...document.querySelectorAll("#replay, .panels > section[id]")].filter(isInView);
  const landmark = inView.find((part) => part.contains(document.activeElement)) ?? inView[0];
  const top = scrollY > 0 ? landmark?.getBoundingClientRect().top : undefined;
  for (const id of ["heading", "results", "details"]) update(byId(id), newer.getElementById(id));
  page.state = newer.body.dataset.state;
  if (newer.getElementById("games")) followLatest(JSON.parse(newer.getElementById("games").textContent)[0]);
  if (top !== undefined && byId(landmark.id)) scrollBy(0, byId(landmark.id).getBoundingClientRect().top - top);
}

/** @param {string} address @returns {Promise<string>} */
async function fetchText(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

/** @param {...(Node|string)} message none takes the last one away */
function warn(...message) {
  byId("offline").replaceChildren(...message);
  byId("offline").hidden = message.length === 0;
}

async function followServer() {
  try {
    if (await fetchText("version") !== page.version) {
      const newer = new DOMParser().parseFromString(await fetchText("."), "text/html");
      if (newer.body.dataset.run !== page.run) {
        page.state = "replaced";
        return warn("Another run is now served at this address, so this page is no longer updated. ", element("a", { href: "." }, "Show that run"));
      }
      const { version } = newer.body.dataset;
      replaceResults(newer);
      if (byId("games")) await followList();
      page.version = version;
    }
    warn();
  } catch {
    warn("The server does not answer, so this page is no longer updated.");
  }
  setTimeout(followServer, POLL_INTERVAL);
}

/** A run that is killed cannot say so in its page, so the page says how old it is. */
function showAge() {
  const saved = new Date(1000 * page.saved);
  const isSilent = Date.now() - saved > LONGEST_SILENCE;
  const time = saved.toLocaleString("en-GB", { dateStyle: isSilent ? "medium" : undefined, timeStyle: "short" });
  byId("state").textContent = isSilent ? `no news since ${time}` : `running at ${time}`;
  byId("state").className = `badge ${isSilent ? "stopped" : "running"}`;
}

for (const kind of ["pointermove", "pointerdown"]) document.addEventListener(kind, showTip);
document.addEventListener("scroll", () => { byId("tip").hidden = true; });
document.addEventListener("click", ({ target }) => target.id === "copy-brief" && copy(target, target.dataset.brief));
if (page.saved) showAge();
// A saved page may have been copied anywhere, so it has a home if it was reached from one.
if (location.search === "?home") byId("way-home")?.removeAttribute("hidden");
if (page.state === "reading") {
  setTimeout(() => location.reload(), POLL_INTERVAL);
} else if (page.version) {
  setTimeout(followServer, POLL_INTERVAL);
} else if (["running", "unfinished"].includes(page.state)) {
  // A file can only be reloaded, which must not happen while the reader is busy with it.
  let touched = false;
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => { touched = true; });
  setTimeout(() => touched || location.reload(), RELOAD_INTERVAL);
}
