// What every table does: it sorts, and its rows are one stop for the Tab key.

const collator = new Intl.Collator("en", { numeric: true });
const ROW_CONTROL = "tbody button, tbody summary";

function sortBy(heading) {
  const table = heading.closest("table");
  const cells = [...table.tBodies].map((body) => body.rows[0].cells[heading.cellIndex]);
  const numeric = cells.some((cell) => "value" in cell.dataset);
  const fallsAtFirst = numeric && !("rising" in heading.dataset);
  const falling = heading.ariaSort ? heading.ariaSort === "ascending" : fallsAtFirst;
  const compare = numeric ? (a, b) => a - b : collator.compare;
  const rows = cells.map((cell) => ({ body: cell.closest("tbody"), key: cell.dataset.value ?? cell.textContent }));
  const blanksLast = (a, b) => (a.key === "") - (b.key === "");
  rows.sort((a, b) => blanksLast(a, b) || (falling ? -1 : 1) * compare(a.key, b.key));
  for (const { body } of rows) table.append(body);
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = falling ? "descending" : "ascending";
  rewind(table);
}

// `rows` has the cells of each row.
function fill(table, rows) {
  table.replaceChildren(table.tHead);
  for (const cells of rows) table.append(element("tbody", "", element("tr", "", ...cells)));
  for (const heading of table.tHead.rows[0].cells) heading.ariaSort = null;
  rewind(table);
}

const visibleBodies = (table) => [...table.tBodies].filter((body) => !body.hidden);

function rewind(table) {
  table.parentElement.scrollTop = 0;
  makeTabStop(table, visibleBodies(table)[0]?.querySelector(ROW_CONTROL));
}

function makeTabStop(table, control) {
  table.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  control?.setAttribute("tabindex", 0);
}

function moveFocus(table, event) {
  const rows = visibleBodies(table);
  const place = rows.indexOf(event.target.closest("tbody"));
  const wanted = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: rows.length - 1 }[event.key];
  const control = place >= 0 && rows[wanted]?.querySelector(ROW_CONTROL);
  if (!control) return;
  event.preventDefault();
  control.focus({ preventScroll: true });
}

for (const table of document.querySelectorAll(".frame > table")) {
  for (const heading of table.tHead.rows[0].cells) heading.onclick = () => sortBy(heading);
  for (const control of table.querySelectorAll(ROW_CONTROL)) control.tabIndex = -1;
  rewind(table);
  table.onkeydown = (event) => moveFocus(table, event);
  table.addEventListener("focusin", ({ target }) => {
    if (!target.matches(ROW_CONTROL)) return;
    makeTabStop(table, target);
    if (target.matches(":focus-visible")) target.closest("tr").scrollIntoView({ block: "nearest" });
  });
  // Whatever is scrolled to must clear the sticky headings, whose height depends on the width.
  new ResizeObserver(() => {
    table.parentElement.style.scrollPaddingTop = `${table.tHead.offsetHeight + 2}px`;
  }).observe(table.tHead);
}

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  const open = (isOpen) => closed.forEach((details) => { details.open = isOpen; });
  open(true);
  addEventListener("afterprint", () => open(false), { once: true });
});
