// Loading the text of the files that are in sight, and then its colours.

import { ask } from "./api.js";
import { messageOf } from "./dom.js";

/** A fast scroll passes many files. With few requests open, those that it ends on do not wait behind them. */
const mostRequests = 4;
let requests = 0;

/** @param {Entry[]} entries in sight @param {(entry: Entry) => void} changed */
export function load(entries, changed) {
  for (const entry of entries) {
    if (entry.texts || entry.isLoading || entry.failure || requests >= mostRequests) continue;
    void loadText(entry).then(() => changed(entry));
  }
  const plain = entries.find(entry => entry.texts && !entry.isColoured);
  if (plain && !isColouring) void colour(plain).then(() => changed(plain));
}

/** @param {Entry} entry */
async function loadText(entry) {
  const { diff, file } = entry;
  entry.isLoading = true;
  requests++;
  try {
    const contents = await ask("texts", { ...diff, moves: undefined, path: file.path });
    if (file.history?.lines) contents.new.text = `${file.history.lines.join("\n")}\n`;
    if (entry.diff === diff) entry.texts = { old: linesOf(contents.old), new: linesOf(contents.new) };
  } catch (error) {
    entry.failure = messageOf(error);
  }
  requests--;
  entry.isLoading = false;
}

/** @param {Content} content @returns {Lines} */
function linesOf(content) {
  const lines = content.text.split("\n");
  const isCRLF = lines.length > 1 && lines.slice(0, -1).every(line => line.endsWith("\r"));
  if (lines.at(-1) === "") lines.pop();
  /** @type {Lines["words"]} */
  const words = new Map();
  for (const [line, start, end] of content.words ?? []) {
    if (!words.has(line)) words.set(line, []);
    words.get(line)?.push([start, end]);
  }
  return { ...content, lines, isCRLF, words };
}

const mostColoured = 1_000_000;
/** A grammar can take minutes over an odd file. After this many milliseconds the file stays plain. */
const patience = 5000;
const policy = window.trustedTypes?.createPolicy("worker", { createScriptURL: () => "colour_worker.js" });

/** @type {Worker | undefined} */
let worker;
let isColouring = false;

/** @param {Entry} entry */
async function colour(entry) {
  isColouring = entry.isColoured = true;
  const texts = Object.values(entry.texts ?? {}).filter(({ text }) => text && text.length <= mostColoured);
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))); // the plain text is painted first
  const colours = await coloursOf(entry.file.path, texts.map(({ text }) => text));
  texts.forEach((lines, i) => (lines.colours = colours[i]));
  isColouring = false;
}

/** @param {string} path @param {string[]} texts @returns {Promise<Colour[][][]>} */
function coloursOf(path, texts) {
  const busy = (worker ??= new Worker(policy?.createScriptURL("") ?? "colour_worker.js", { type: "module" }));
  return new Promise(resolve => {
    const timer = setTimeout(() => {
      busy.terminate();
      worker = undefined;
      resolve([]);
    }, patience);
    busy.addEventListener("message", event => {
      clearTimeout(timer);
      resolve(event.data);
    }, { once: true });
    busy.postMessage({ path, texts }, []);
  });
}
