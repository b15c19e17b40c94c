for (const heading of document.querySelectorAll("#cases th")) {
  const body = heading.closest("table").tBodies[0];
  const cellOf = (row) => row.cells[heading.cellIndex];
  const hasNumbers = [...body.rows].some((row) => "number" in cellOf(row).dataset);
  heading.classList.toggle("number", hasNumbers);

  const order = (a, b) =>
    hasNumbers ? a.dataset.number - b.dataset.number : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    // What was not measured stays at the end, either way.
    const empty = [...body.rows].filter((row) => !cellOf(row).textContent);
    const filled = [...body.rows].filter((row) => cellOf(row).textContent);
    body.append(...filled.sort((a, b) => sign * order(cellOf(a), cellOf(b))), ...empty);
  });
}
