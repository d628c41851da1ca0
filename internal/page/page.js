"use strict";

// A dash has no figure, and goes below every number.
function figure(cell) {
  const text = cell.textContent, digits = text.match(/\d[\d,]*(\.\d+)?/);
  return digits ? Number(digits[0].replaceAll(",", "")) * (text.includes("-") ? -1 : 1) : -Number.MAX_VALUE;
}

function sortBy(table, heading) {
  const numeric = heading.classList.contains("n"), was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : numeric;
  const names = new Intl.Collator(undefined, {numeric: true});
  const order = (a, b) => numeric ? figure(a) - figure(b) : names.compare(a.textContent, b.textContent);
  const rows = [...table.tBodies[0].rows], column = heading.cellIndex;
  rows.sort((a, b) => (descending ? -1 : 1) * order(a.cells[column], b.cells[column]));
  table.tBodies[0].append(...rows);
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// Text that ends in a slash stands for all that is under that name. It returns how many rows match.
function filterBy(table, text) {
  const wanted = text.trim().toLowerCase();
  for (const row of table.tBodies[0].rows) {
    const name = row.cells[0].textContent.toLowerCase();
    row.hidden = !(wanted.endsWith("/") ? `/${name}`.includes(`/${wanted}`) : name.includes(wanted));
  }
  return table.querySelectorAll("tbody tr:not([hidden])").length;
}

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = table.tHead.rows[0].cells, label = `Filter by ${headings[0].textContent}`;
  const box = Object.assign(document.createElement("input"), {type: "search", className: "filter", placeholder: label, ariaLabel: label});
  const all = table.tBodies[0].rows.length, matches = Object.assign(document.createElement("output"), {className: "matches", value: `${all} rows`});
  box.addEventListener("input", () => {
    matches.value = `${filterBy(table, box.value)} of ${all}`;
    table.parentElement.scrollTop = 0;
  });
  if (all > 1) table.parentElement.before(box, matches);
  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => {
    const box = document.querySelector(`${link.hash} .filter`);
    if (box) Object.assign(box, {value: link.dataset.filter}).dispatchEvent(new Event("input"));
  });
}
