// A list that has elements only for the rows near the screen. A row's height is a guess until it has been drawn.

/** How far beyond the screen rows are drawn, in pixels. */
const margin = 400;

/**
 * @typedef {object} Painter
 * @property {(row: Row) => HTMLElement} draw
 * @property {(row: Row) => unknown} stampOf A row is drawn again when its stamp changes.
 * @property {(element: HTMLElement, row: Row) => void} decorate It is called for every row at every paint.
 * @property {(rows: Row[]) => void} painted
 */

export class List {
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, {element: HTMLElement, stamp: unknown, row: Row}>} */
  #drawn = new Map();
  /** @type {Map<string, number>} */
  #heights = new Map();
  #sizes = new ResizeObserver(() => this.#paintSoon());
  #frame = 0;

  /** @param {HTMLElement} scroller @param {HTMLElement} holder @param {Painter} painter */
  constructor(scroller, holder, painter) {
    this.scroller = scroller;
    this.holder = holder;
    this.painter = painter;
    scroller.addEventListener("scroll", () => this.paint());
    this.#sizes.observe(scroller);
  }

  /** The top of the screen, measured from the first row. */
  get top() {
    return this.scroller.scrollTop - this.holder.offsetTop;
  }

  /**
   * Replaces the rows, and keeps the one at the top of the screen, or else its file, where it is.
   * @param {Row[]} rows
   */
  setRows(rows) {
    const top = this.top;
    const anchor = top > 0 ? this.rows[this.indexAt(top)] : undefined;
    const offset = top - (anchor?.top ?? 0);
    this.rows = rows;
    this.#stack();
    const same = anchor && this.find(anchor.key);
    const near = anchor?.entry && this.find(anchor.entry.key);
    if (same) this.#scrollTo(same.top + offset);
    else if (near) this.#scrollTo(near.top);
    this.paint();
  }

  /** Gives new rows the heights that rows with their keys were found to have. @param {Row[]} rows */
  withKnownHeights(rows) {
    for (const row of rows) row.height = this.#heights.get(row.key) ?? row.height;
    return rows;
  }

  /** @param {string} key */
  find(key) {
    return this.rows.find(row => row.key === key);
  }

  /** @param {number} y */
  indexAt(y) {
    let [low, high] = [0, this.rows.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.rows[middle].top <= y) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** @param {string} key */
  elementOf(key) {
    return this.#drawn.get(key)?.element;
  }

  /** @param {EventTarget | null} target */
  rowOf(target) {
    return [...this.#drawn.values()].find(({ element }) => target instanceof Node && element.contains(target))?.row;
  }

  /** Puts a row some pixels below the top of the screen. @param {Row} row @param {number} below */
  show(row, below) {
    // The first paint measures the rows around it, which may move it.
    for (let pass = 0; pass < 2; pass++) {
      this.#scrollTo(row.top - below);
      this.paint();
    }
  }

  /**
   * Scrolls no further than it takes to have a row on the screen, with some room around it.
   * @param {Row} row
   */
  keepInSight(row) {
    const room = 80;
    const lowest = Math.max(room, this.scroller.clientHeight - row.height - room);
    const below = row.top - this.top;
    if (below < room || below > lowest) this.show(row, Math.min(Math.max(below, room), lowest));
    else this.paint();
  }

  paint() {
    let rows = this.#draw();
    for (let pass = 0; pass < 3 && this.#measure(); pass++) rows = this.#draw();
    this.painter.painted(rows);
  }

  #paintSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.paint());
  }

  /** @param {number} y */
  #scrollTo(y) {
    if (Math.abs(y - this.top) >= 1) this.scroller.scrollTop = y + this.holder.offsetTop;
  }

  #stack() {
    let top = 0;
    for (const row of this.rows) {
      row.top = top;
      top += row.height;
    }
    this.holder.style.height = `${top}px`;
  }

  #draw() {
    const top = this.top;
    const near = this.rows.slice(this.indexAt(top - margin), this.indexAt(top + this.scroller.clientHeight + margin) + 1);
    // The row that is being typed in stays, however far the page is scrolled, so that it keeps the keyboard.
    const focused = document.activeElement instanceof HTMLTextAreaElement && this.rowOf(document.activeElement);
    const kept = focused && !near.some(row => row.key === focused.key) && this.find(focused.key);
    const rows = kept ? [...near, kept].toSorted((a, b) => a.top - b.top) : near;

    const stamps = new Map(rows.map(row => [row.key, this.painter.stampOf(row)]));
    for (const [key, { element, stamp }] of this.#drawn) {
      if (stamps.has(key) && stamps.get(key) === stamp) continue;
      this.#drawn.delete(key);
      this.#sizes.unobserve(element);
      element.remove();
    }
    let next = this.holder.firstElementChild;
    for (const row of rows) {
      const element = this.elementOf(row.key) ?? this.#make(row);
      this.#drawn.set(row.key, { element, stamp: stamps.get(row.key), row });
      if (element === next) next = next.nextElementSibling;
      else this.holder.insertBefore(element, next);
      element.style.top = `${row.top}px`;
      this.painter.decorate(element, row);
    }
    return near;
  }

  /** @param {Row} row */
  #make(row) {
    const element = this.painter.draw(row);
    if (row.kind !== "line") this.#sizes.observe(element); // a line changes its height only with the page's width
    return element;
  }

  /** Reports whether any row had another height than was thought. */
  #measure() {
    const top = this.top;
    const anchor = this.rows[this.indexAt(top)];
    let hasChanged = false;
    for (const { element, row } of this.#drawn.values()) {
      const height = element.offsetHeight;
      if (height === row.height) continue;
      row.height = height;
      this.#heights.set(row.key, height);
      hasChanged = true;
    }
    if (!hasChanged) return false;
    const offset = top - anchor.top;
    this.#stack();
    if (top > 0) this.#scrollTo(anchor.top + offset);
    return true;
  }
}
