// Sorts and filters tables, and updates a page in place. A page includes it after its tables.
//
// Any table in a `.scroll` sorts, by a cell's `data-sort` or else by its text. An `input.row-filter`
// filters the rows of its section, whose `.no-rows` is shown when none is left.
"use strict";

const byId = (/** @type {string} */ id) => document.getElementById(id);
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {HTMLTableCellElement} cell @returns {{text: string, number: number}} the number is NaN unless the text begins with one */
function sortKey(cell) {
  const text = (cell?.dataset.sort ?? cell?.textContent ?? "").trim();
  return { text: text === "-" ? "" : text, number: parseFloat(text.replace(/^at (least|most) /, "")) };
}

/** @param {HTMLTableCellElement} heading @param {string} [order] by default, the reverse of the present one */
function sortBy(heading, order) {
  const table = heading.closest("table");
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, ...sortKey(row.cells[heading.cellIndex]) }));
  const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
  order ??= reversed ?? (heading.matches(".figure") && heading.cellIndex > 0 ? "descending" : "ascending");
  const sign = order === "ascending" ? 1 : -1;
  // Empty cells come last in either order, and words come after numbers.
  const kind = (key) => (key.text === "" ? 2 : Number(Number.isNaN(key.number)));
  rows.sort((one, other) => kind(one) - kind(other) || sign * (one.number - other.number || byName(one.text, other.text)));
  table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
}

/** @param {Element} section @param {string} wanted keeps the rows that have every word in it */
function filterRows(section, wanted) {
  const words = wanted.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...section.querySelectorAll("tbody tr")];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  section.querySelector(".no-rows")?.toggleAttribute("hidden", rows.some((row) => !row.hidden));
}

/** @param {ParentNode} part lets the headings of its tables be clicked, and reached by keyboard */
function enableSorting(part) {
  for (const table of part.querySelectorAll(".scroll > table:not(.unsorted)")) {
    if (table.tBodies[0].rows.length < 2) continue;
    for (const heading of table.tHead.rows[0].cells) heading.tabIndex = 0;
  }
}

/** @param {Node} node @param {Node} newer makes the node equal to this one, and touches only what differs, so that focus, selection and scrolling stay */
function patch(node, newer) {
  if (node.isEqualNode(newer)) return;
  if (node.nodeName !== newer.nodeName || node.id !== newer.id) return node.replaceWith(newer);
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.nodeValue = newer.nodeValue);
  if (node.matches("details")) newer.open = node.open;
  for (const name of node.getAttributeNames()) if (!newer.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of newer.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const wanted = [...newer.childNodes];
  const ids = new Set(wanted.map((child) => child.id));
  for (const child of [...node.children]) if (child.id && !ids.has(child.id)) child.remove();
  const present = new Map([...node.children].map((child) => [child.id, child]));
  let place = node.firstChild;
  for (const child of wanted) {
    // A child with an id is paired with its namesake, and any other with the one in its place.
    const own = child.id ? present.get(child.id) : place && !place.id && place;
    // To move a child would take the focus from it, so what has gone before it gives way.
    while (own && own !== place && !place.id) {
      place = place.nextSibling;
      place.previousSibling.remove();
    }
    if (own && own === place) place = place.nextSibling;
    else node.insertBefore(own || child, place);
    if (own) patch(own, child);
  }
  while (node.childNodes.length > wanted.length) node.lastChild.remove();
}

/** @param {Element} part @param {Element} newer its newer form, which gets the reader's sorting and filters first. Sections are known by their ids. */
function update(part, newer) {
  enableSorting(newer);
  for (const section of newer.querySelectorAll("section[id]")) {
    const sorted = byId(section.id)?.querySelector("[aria-sort]");
    const heading = sorted && section.querySelectorAll("th")[sorted.cellIndex];
    if (heading) sortBy(heading, sorted.getAttribute("aria-sort"));
    const box = byId(section.id)?.querySelector(".row-filter");
    if (box) filterRows(section, box.value);
  }
  patch(part, newer);
}

enableSorting(document);
document.addEventListener("click", ({ target }) => target.closest("th[tabindex]") && sortBy(target.closest("th")));
document.addEventListener("keydown", ({ target, key }) => key === "Enter" && target.matches("th[tabindex]") && sortBy(target));
document.addEventListener("input", ({ target }) => target.matches(".row-filter") && filterRows(target.closest("section"), target.value));
