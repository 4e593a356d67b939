// Returns a sentence for each way in which the page's tables are cut or broken at the window's present width.
() => {
  // A date or a number such as 1,724.5 is one word.
  const WORD = /\d{4}-\d\d-\d\d|[\p{L}\p{N}]+(?:(?<=\d)[.,:]\d+)*/gu;
  // A row's padding takes up to this many pixels, so a word that is this near to the table's width has to break.
  const ROW_PADDING = 48;
  const faults = new Set();
  const range = document.createRange();

  const isWithin = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  const spansEdge = (rect, edge) => rect.left < edge - 1 && rect.right > edge + 1;

  function* textsOf(table) {
    const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = walker.currentNode;
      const isShown = text.data.trim() && text.parentElement.checkVisibility();
      // A note's asterisk hangs outside its number on purpose.
      if (isShown && !text.parentElement.closest(".unseen, abbr.note")) yield text;
    }
  }

  function checkWords(text, tableWidth) {
    const cell = text.parentElement.closest("th, td, caption").getBoundingClientRect();
    range.selectNodeContents(text);
    if (!isWithin(range.getBoundingClientRect(), cell)) faults.add(`"${text.data.trim()}" leaves its cell`);
    if (range.getClientRects().length === 1) return;

    for (const word of text.data.matchAll(WORD)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const pieces = [...range.getClientRects()].filter((piece) => piece.width > 0);
      const width = pieces.reduce((sum, piece) => sum + piece.width, 0);
      if (pieces.length > 1 && width < tableWidth - ROW_PADDING) faults.add(`"${word[0]}" is broken`);
    }
  }

  // The heatmap may scroll, but wherever it comes to rest, each score is wholly in view or wholly out of it.
  function checkHeatmap(table, box) {
    const [name, ...scores] = table.tBodies[0].rows[0].cells;
    for (const left of [0, 50, box.scrollWidth]) {
      box.scrollTo({ left });
      const edges = [name.getBoundingClientRect().right, box.getBoundingClientRect().right];
      for (const score of scores) {
        range.selectNodeContents(score.firstElementChild);
        const rect = range.getBoundingClientRect();
        if (edges.some((edge) => spansEdge(rect, edge))) faults.add("a score of the heatmap is cut");
      }
    }
  }

  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.add("the page scrolls sideways");
  for (const table of document.querySelectorAll("table")) {
    if (!table.checkVisibility()) continue;
    const box = table.parentElement;
    if (table.matches(".heatmap")) checkHeatmap(table, box);
    else if (box.scrollWidth > box.clientWidth + 1) faults.add(`"${box.ariaLabel}" is wider than its box`);

    for (const text of textsOf(table)) checkWords(text, box.clientWidth);

    for (const header of table.querySelectorAll("[aria-sort]")) {
      const rect = header.getBoundingClientRect();
      const isInView = rect.width > 1 && isWithin(rect, box.getBoundingClientRect());
      if (!isInView) faults.add("the sorted column is out of view");
    }
  }
  return [...faults];
}
