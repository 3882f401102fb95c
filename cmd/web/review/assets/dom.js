// Making elements. Text only ever becomes text nodes, in which what a reader could not see is spelled out.

const picture = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
const partOfEmoji = String.raw`(?<=${picture})\ufe0f|(?<=${picture}\ufe0f?)\u200d(?=${picture})`;
const unseen = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
const hidden = new RegExp(String.raw`(?![ \t\n]|${partOfEmoji})${unseen}`, "gu");

/** The server sends a byte that is not UTF-8 as this code point plus its value. */
const byteBase = 0x10ff00;
const names = new Map([[0x0d, "CR"], [0xfeff, "BOM"], [0xa0, "NBSP"]]);

/** @param {string} character */
function nameOf(character) {
  const point = character.codePointAt(0) ?? 0;
  if (point >= byteBase) return `\\x${(point - byteBase).toString(16).toUpperCase()}`;
  return names.get(point) ?? `U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * Returns text with a badge in place of each invisible or direction-changing character.
 * @param {string} text
 */
function spelledOut(text) {
  /** @type {(Node | string)[]} */
  const parts = [];
  let at = 0;
  for (const match of text.matchAll(hidden)) {
    parts.push(text.slice(at, match.index), h("span.unseen", { title: "A character that is otherwise invisible" }, nameOf(match[0])));
    at = match.index + match[0].length;
  }
  parts.push(text.slice(at));
  return parts;
}

/**
 * Makes an element from a tag and its classes, as in "span.pill.good".
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} name
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length > 0) element.className = classes.join(" ");
  append(element, children);
  return Object.assign(element, properties);
}

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (typeof child === "string") for (const part of spelledOut(child)) parent.append(part);
  else if (child) parent.append(child);
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Child} label @param {() => unknown} action @param {string} [classes] @param {string} [title] */
export function button(label, action, classes = "plain", title = "") {
  return h(`button.${classes}`, { type: "button", title, onclick: () => attempt(action) }, label);
}

/** Runs an action, and shows its failure. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), "bad");
  }
}

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : String(error));

let toastTimer = 0;

/** @param {string} text @param {"good" | "warn" | "bad" | "accent"} tone */
export function toast(text, tone = "accent") {
  const element = byId("toast");
  fill(element, text);
  element.className = tone;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), tone === "bad" || tone === "warn" ? 10_000 : 3000);
}

/** Shows a dialog in place of any other. @param {string} name @param {Child[]} children */
export function showDialog(name, ...children) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  dialog.className = name;
  fill(dialog, children);
  if (!dialog.open) dialog.showModal();
  return dialog;
}

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} id */
export const short = id => id.slice(0, 7);

/** Keeps a path on one line, whatever it holds. @param {string} path */
export const oneLine = path => path.replaceAll("\n", "␊").replaceAll("\t", "␉");

/** @param {string} tone @param {Child} text @param {string} [title] */
export const pill = (tone, text, title = "") => h(`span.pill.${tone}`, { title }, text);

/** @param {string} tone @param {Child[]} children */
export const bullet = (tone, ...children) => h("div.item", {}, h(`span.dot.${tone}`), h("div", {}, children));

/** @param {number} added @param {number} removed */
export function lineCounts(added, removed) {
  return h("span.counts", {},
    added > 0 && h("span.plus", {}, `+${added.toLocaleString("en")}`),
    removed > 0 && h("span.minus", {}, `−${removed.toLocaleString("en")}`));
}

/** A command with a button that copies it. @param {string} text */
export function command(text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  };
  return h("div.command", {}, h("code", {}, text), button("Copy", copy));
}
