"use strict";
const MAX_MATCHES = 300;
const [search, statusLine, matches] = ["search", "status", "matches"].map((id) => document.getElementById(id));

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  const numeric = [...body.rows].some((row) => cell(row)?.dataset.value);
  // Bounds, failures and empty cells stay at the end in either direction.
  const ranked = (row) => !row.classList.contains("aside") && (!numeric || cell(row).dataset.value);
  const order = (a, b) => numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  const rows = [...body.rows];
  body.append(
    ...rows.filter(ranked).sort((a, b) => sign * order(cell(a), cell(b))),
    ...rows.filter((row) => !ranked(row)),
  );
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function list(nodes, positions, description) {
  const shown = positions.length > MAX_MATCHES ? `; here are the first ${MAX_MATCHES}` : "";
  const count = positions.length === 1 ? "1 node" : `${positions.length.toLocaleString("en")} nodes`;
  statusLine.textContent = description ? `${count} ${description}${shown}.` : "";
  matches.replaceChildren(...positions.slice(0, MAX_MATCHES).map((at) => {
    const [item, swatch, name] = ["li", "span", "b"].map((tag) => document.createElement(tag));
    swatch.className = "swatch";
    swatch.style.background = document.querySelector(`[data-part="${nodes.parts[at]}"] .swatch`)?.style.background;
    name.textContent = nodes.names[at];
    item.append(swatch, name, ` · part ${nodes.parts[at]}`, nodes.stability ? `, stability ${nodes.stability[at]}%` : "");
    return item;
  }));
}

function find(nodes) {
  const query = search.value.trim().toLowerCase();
  nodes.folded ??= nodes.names.map((name) => name.toLowerCase());
  const found = query ? [...nodes.folded.keys()].filter((at) => nodes.folded[at].includes(query)) : [];
  found.sort((a, b) => nodes.folded[a].length - nodes.folded[b].length); // an exact match leads
  list(nodes, found, query && `found for “${search.value.trim()}”`);
}

function listPart(nodes, part) {
  search.value = "";
  list(nodes, [...nodes.parts.keys()].filter((at) => nodes.parts[at] === part), `in part ${part}`);
  search.scrollIntoView({ block: "nearest" });
}

const index = unpack(matches.dataset.index);
search.addEventListener("input", () => index.then(find));
for (const button of document.querySelectorAll("[data-part]")) {
  button.addEventListener("click", () => index.then((nodes) => listPart(nodes, Number(button.dataset.part))));
}
for (const heading of document.querySelectorAll(".sortable th")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}
