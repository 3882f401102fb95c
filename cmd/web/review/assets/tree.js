// The list of files at the side, in the order of the page.

import { goToFile, groups, setOpen } from "./diff.js";
import { button, byId, fill, h, oneLine } from "./dom.js";
import { countsOf, toneOf } from "./head.js";
import { isAbout } from "./rows.js";
import { isRead, state } from "./state.js";

/** @type {Map<Entry, HTMLElement>} */
const items = new Map();
/** @type {Entry | undefined} */
let current;

export function drawTree() {
  items.clear();
  current = undefined;
  fill(byId("tree"), Object.entries(groups).map(([group, { title }]) => {
    const entries = state.entries.filter(entry => entry.group === group);
    return entries.length > 0 && [h("h3", {}, title), group === "rest" ? folder(entries, 0) : entries.map(item)];
  }));
}

/**
 * Draws entries whose paths agree up to an offset. They are sorted, with files before folders.
 * @param {Entry[]} entries @param {number} offset @returns {Child[]}
 */
function folder(entries, offset) {
  const children = [];
  for (let first = 0; first < entries.length;) {
    const { path } = entries[first].file;
    let end = path.indexOf("/", offset) + 1;
    if (end === 0) {
      children.push(item(entries[first++]));
      continue;
    }
    let next = first;
    while (entries[next]?.file.path.startsWith(path.slice(0, end))) next++;
    // A folder that holds only another shares its line.
    const last = entries[next - 1].file.path;
    while (path.includes("/", end) && last.startsWith(path.slice(0, path.indexOf("/", end) + 1))) end = path.indexOf("/", end) + 1;
    const name = h("summary", {}, h("span.chevron"), oneLine(path.slice(offset, end - 1)));
    children.push(h("details", { open: true }, name, h("div", {}, folder(entries.slice(first, next), end))));
    first = next;
  }
  return children;
}

/** @param {Entry} entry */
function item(entry) {
  const { file } = entry;
  const cut = file.path.lastIndexOf("/") + 1;
  const open = state.threads.filter(thread => !thread.resolved && isAbout(thread, entry)).length;
  const risk = file.reasons?.find(reason => toneOf(reason) !== "mild");
  const show = () => {
    document.body.classList.remove("shows-tree");
    if (!entry.isOpen) setOpen(entry, true);
    goToFile(entry);
    byId("scroller").focus({ preventScroll: true });
  };
  const element = button([
    h(`span.dot.${isRead(file) ? "read" : (risk && toneOf(risk)) ?? "unread"}`, { ariaLabel: isRead(file) ? "reviewed" : null }),
    h("span.name", {}, oneLine(file.path.slice(cut)), entry.group !== "rest" && h("small", {}, oneLine(file.path.slice(0, cut)))),
    open > 0 && h("span.pill.accent", { title: "Open comments" }, String(open)),
    countsOf(file.rest ?? file),
  ], show, "plain.file", file.path);
  element.classList.toggle("quiet", isRead(file) || Boolean(file.folded));
  element.classList.toggle("deleted", !file.new && !file.history);
  element.classList.toggle("current", entry === current);
  items.set(entry, element);
  return element;
}

/** @param {Entry} entry */
export function redrawInTree(entry) {
  items.get(entry)?.replaceWith(item(entry));
}

/** @param {Entry | undefined} entry */
export function markCurrent(entry) {
  if (entry === current) return;
  if (current) items.get(current)?.classList.remove("current");
  current = entry;
  const element = entry && items.get(entry);
  element?.classList.add("current");
  element?.scrollIntoView({ block: "nearest" });
}
