// The branches that wait for a review.

import { ask, inWords } from "./api.js";
import { button, capital, count, h, lineCounts, pill, toast } from "./dom.js";
import { go, showPlain } from "./route.js";

/** @param {Queue} queue */
export function showQueue({ repository, rows, unfetched }) {
  document.title = "Queue · rein";
  const [owed, waiting, answered, idle] = ["owed", "waiting", "answered", "idle"].map(kind => rows.filter(row => row.kind === kind));
  const fetchNow = async () => {
    toast("Fetching…");
    showQueue(await ask("queue", { fetch: true }));
  };
  showPlain(repository, h("section.queue", {},
    h("header", {}, h("h1", {}, "Waiting for your review"), button("Fetch", fetchNow, "small", "Fetch the branches, the records and the pull requests")),
    unfetched && h("p.notice.warn", {}, capital(inWords(unfetched))),
    waiting.length > 0 ? h("div.card", {}, waiting.map(item)) : h("p.card.empty.soft", {}, "Nothing waits for you in what this clone has."),
    owed.length > 0 && [h("h2", {}, "Landed, with the review still owed"), h("div.card", {}, owed.map(item))],
    answered.length > 0 && [h("h2", {}, "Your work that others have answered"), h("div.card", {}, answered.map(item))],
    idle.length > 0 && [h("h2", {}, "Untouched for months"), h("div.card", {}, idle.map(item))]));
  stepQueue(1);
}

/** @param {QueueRow} row */
function item(row) {
  return button([
    h("span.clipped", {}, h("b", {}, row.name), " ", row.subject),
    pill(row.kind === "owed" || row.state.startsWith("changed") ? "warn" : "accent", row.state),
    h("small.clipped", {}, `${row.author} · ${row.age}`),
    h("small", {}, `${count(row.commits, "commit")} · ${count(row.files, "file")} `, lineCounts(row.added, row.removed)),
  ], () => go({ change: row.pull ? `--pr ${row.pull.number}` : row.change }), "plain.branch");
}

/** @param {1 | -1} direction */
export function stepQueue(direction) {
  const items = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".branch")]);
  items[items.findIndex(each => each === document.activeElement) + direction]?.focus();
}
