// Finding a file or a changed line. The browser's own search sees only the rows that are on the screen.

import { ask } from "./api.js";
import { goToLine } from "./diff.js";
import { attempt, button, byId, fill, h, oneLine, showDialog } from "./dom.js";
import { place, state } from "./state.js";

const mostFiles = 30;
let lastText = "";

/** @param {string} text */
const folded = text => text.normalize("NFD").replaceAll(/\p{M}/gu, "").toLowerCase();

export function showFind() {
  const input = h("input", { type: "text", value: lastText, placeholder: "Find a file, or text in the changed lines", ariaLabel: "Find" });
  const [files, lines] = [h("div"), h("div")];
  const results = h("div.results", {}, files, lines);
  const dialog = showDialog("find", input, results);

  /** @param {Child} label @param {string} path @param {Side} side @param {number} line */
  const result = (label, path, side, line) => button(label, () => {
    dialog.close();
    byId("scroller").focus({ preventScroll: true });
    goToLine(path, side, line);
  }, "plain.item");
  /** Moves the choice by some results. @param {number} by */
  const choose = by => {
    const all = [...results.querySelectorAll("button")];
    const at = Math.max(0, all.findIndex(each => each.classList.contains("current")));
    const chosen = all[Math.min(Math.max(at + by, 0), all.length - 1)];
    for (const each of all) each.classList.toggle("current", each === chosen);
    chosen?.scrollIntoView({ block: "nearest" });
    return chosen;
  };
  /** @param {string} text */
  const findLines = async text => {
    const hits = await ask("find", { ...place(), text });
    if (text !== input.value) return;
    fill(lines, h("h3", {}, hits.length > 0 ? "Changed lines" : "No changed line has that"), hits.map(hit => result(
      [h("small", {}, `${oneLine(hit.path)}:${hit.line}`), h(`code.clipped.${hit.removed ? "minus" : "plus"}`, {}, hit.text)],
      hit.path, hit.removed ? "old" : "new", hit.line)));
    choose(0);
  };
  let timer = 0;
  const search = () => {
    lastText = input.value;
    const words = folded(lastText).split(" ");
    const paths = [...new Set(state.entries.map(({ file }) => file.path))].filter(path => words.every(word => folded(path).includes(word)));
    fill(files, paths.length > 0 && h("h3", {}, "Files"), paths.slice(0, mostFiles).map(path => result(oneLine(path), path, "new", 0)));
    fill(lines);
    choose(0);
    clearTimeout(timer);
    if (lastText.trim()) timer = setTimeout(() => attempt(() => findLines(lastText)), 150);
  };
  input.addEventListener("input", search);
  input.addEventListener("keydown", event => {
    if (event.key === "ArrowDown") choose(1);
    else if (event.key === "ArrowUp") choose(-1);
    else if (event.key === "Enter") choose(0)?.click();
    else return;
    event.preventDefault();
  });
  input.select();
  search();
}
