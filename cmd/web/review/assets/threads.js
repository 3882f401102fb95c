// Comments: drawing a thread, and writing to one.

import { ask, inWords } from "./api.js";
import { unselect } from "./cursor.js";
import { list, relayout } from "./diff.js";
import { attempt, button, count, h, oneLine, pill, toast } from "./dom.js";
import { drafts, dropDraft, saveDraft } from "./drafts.js";
import { isAbout } from "./rows.js";
import { place, state, view } from "./state.js";
import { redrawInTree } from "./tree.js";

/** @param {Spot} spot */
function linesOf({ line, end_line: end, removed }) {
  if (line === 0) return "the whole file";
  return `${removed ? "old " : ""}${end > line ? `lines ${line}–${end}` : `line ${line}`}`;
}

/** @param {Spot} spot */
export const whereIs = ({ path, line }) => oneLine(path) + (line > 0 ? `:${line}` : "");

/** @param {string} time */
function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${count(minutes, "minute")} ago`;
  return minutes < 48 * 60 ? `${count(Math.floor(minutes / 60), "hour")} ago` : new Date(time).toLocaleDateString();
}

/** Sets what is between backticks as code. Nothing else in a comment is markup. @param {string} text */
export function prose(text) {
  const parts = text.replaceAll("\r\n", "\n").split(/```[^\n`]*\n([^]*?)\n?```\n?|`([^`\n]+)`/);
  return h("div.prose", {}, parts.map((part, i) => part && [part, h("pre", {}, part), h("code", {}, part)][i % 3]));
}

/** @param {Thread} thread @param {boolean} isAdrift */
export function drawThread(thread, isAdrift) {
  const { finding } = thread;
  const messages = thread.messages.map((message, i) => h("div.message", {},
    h("div.byline", {}, h(`b.${message.by_person ? "person" : "program"}`, {}, thread.authors[i]), h("small", {}, ago(message.time))),
    prose(message.text)));
  const facts = finding && [["Expected", finding.expected], ["Observed", finding.observed], ["Evidence", finding.evidence]];
  const canResolve = !thread.resolved && !(view().agent && thread.messages.some(message => message.by_person));
  return h(`details.thread.card.${finding?.blocking ? "bad" : "accent"}`, { open: !thread.resolved },
    h("summary", {},
      h("span.soft", {}, isAdrift ? whereIs(thread) : `On ${linesOf(thread)}`),
      finding && pill(finding.blocking ? "bad" : "mild", finding.blocking ? "a model's blocking finding" : "a model's note"),
      thread.outdated && pill("warn", "outdated", "The line that it was on has changed."),
      thread.resolved && pill("good", `resolved by ${thread.resolved_by}`)),
    (isAdrift || thread.outdated) && thread.quote && h("pre.quote", {}, thread.quote),
    messages,
    facts?.map(([label, text]) => text && h("div.message", {}, h("small", {}, label), prose(text))),
    !finding && !drafts.has(thread.id) && h("div.actions", {},
      button("Reply", () => reply(thread), "small"),
      canResolve && button("Resolve", () => resolve(thread), "small")));
}

/** @param {Draft} draft @param {boolean} isAdrift */
export function drawEditor(draft, isAdrift) {
  const { spot } = draft;
  const title = spot ? `Comment on ${linesOf(spot)}${isAdrift ? ` of ${oneLine(spot.path)}` : ""}` : "Reply";
  const input = h("textarea", { value: draft.text, rows: 3, ariaLabel: title, placeholder: `${title}…` });
  const submit = button(spot ? "Comment" : "Reply", async () => {
    if (!draft.text.trim()) return;
    submit.disabled = input.readOnly = true;
    try {
      await send({ text: draft.text, spot, thread: draft.thread }, draft);
    } finally {
      submit.disabled = input.readOnly = false;
    }
  }, "primary.small");
  input.addEventListener("input", () => saveDraft(Object.assign(draft, { text: input.value })));
  input.addEventListener("keydown", event => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit.click();
    if (event.key !== "Escape" || event.isComposing) return;
    if (draft.text.trim()) list.scroller.focus({ preventScroll: true });
    else close(draft);
  });
  return h("div.editor.card", {},
    isAdrift && spot && spot.line > 0 && h("small", {}, `${title}, as it was when you began`),
    isAdrift && draft.quote && h("pre.quote", {}, draft.quote),
    input,
    h("div.actions", {}, submit, button("Discard", () => close(draft), "small"), h("small", {}, "Ctrl+Enter sends it")));
}

/** Opens an editor, with the text that its place has already. @param {Draft} draft */
export function edit(draft) {
  if (!drafts.has(draft.key)) saveDraft(draft);
  redraw(draft);
  const row = list.find(`d/${draft.key}`);
  if (row) list.keepInSight(row);
  list.elementOf(`d/${draft.key}`)?.querySelector("textarea")?.focus({ preventScroll: true });
}

/** @param {Thread} thread */
export function reply(thread) {
  if (thread.finding) toast("A model's finding takes no reply. Comment on its line instead.");
  else edit({ key: thread.id, thread: thread.id, text: "" });
}

/** @param {Thread} thread */
export const resolve = thread => attempt(() => send({ thread: thread.id, resolve: true, text: "" }));

/** @param {Draft} draft */
function close(draft) {
  dropDraft(draft);
  list.scroller.focus({ preventScroll: true });
  unselect();
  redraw(draft);
}

/** @param {Omit<Api["comment"][0], keyof Place>} request @param {Draft} [draft] */
async function send(request, draft) {
  const shown = view();
  const { thread, unsent } = await ask("comment", { ...place(), ...request });
  if (unsent) toast(`The comment is stored here, and not yet on the remote: ${inWords(unsent)}`, "warn");
  if (state.view === shown) {
    const at = state.threads.findIndex(other => other.id === thread.id);
    state.threads[at < 0 ? state.threads.length : at] = thread;
  }
  if (draft) close(draft);
  redraw({ thread: thread.id });
}

/** Lays out again the file that a draft or a thread is on. @param {{spot?: Spot, thread?: string}} about */
function redraw({ spot, thread }) {
  const on = spot ?? state.threads.find(each => each.id === thread);
  const entries = state.entries.filter(entry => on && isAbout(on, entry));
  relayout(entries);
  entries.forEach(redrawInTree);
}
