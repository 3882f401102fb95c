// The brief, above the files.

import { goToLine, goToRow, list } from "./diff.js";
import { bullet, button, byId, capital, command, count, fill, h, lineCounts, oneLine, pill, short } from "./dom.js";
import { toneOf } from "./head.js";
import { go } from "./route.js";
import { state, view } from "./state.js";
import { prose, whereIs } from "./threads.js";

/** @type {Record<Standing, [tone: string, words: string]>} */
const standings = {
  passes: ["good", "passes"],
  ticked: ["mild", "ticked"],
  unproven: ["warn", "passed before too"],
  unticked: ["warn", "not ticked"],
  "not-run": ["warn", "not run"],
  fails: ["bad", "fails"],
  dropped: ["bad", "dropped"],
};

const ownTrailer = /^Rein-(Tree: [0-9a-f]+|(DoD|Agent|Task): \S+)$/;

/** The sections that the person has asked to see in full. @type {Set<string>} */
const unfolded = new Set();

export function titleOf() {
  const { brief, order = [], commit } = view();
  const subject = brief.commits.find(each => each.commit === (commit || order[0]))?.subject;
  if (!brief.change.commit) return `The ${brief.change.source === "tree" ? "uncommitted" : brief.change.source} change`;
  return (commit || order.length === 1 ? subject : brief.branch) ?? brief.change.name;
}

export function drawBrief() {
  const { brief, commit, message = "", notices = [], order = [] } = view();
  const leftOut = brief.change.left_out ?? [];
  const body = message.split("\n").slice(1).filter(line => !ownTrailer.test(line)).join("\n").trim();
  const makers = [order.length > 0 && count(order.length, "commit"), brief.authors.join(", ")].filter(Boolean).join(" by ");
  const sections = commit ? [] : [
    h("div", {}, section("What was asked", brief.asked.map(prompt), 2), section("Look here first", risks(), 5),
      section("Open comments", comments(), 3), section("Commits", commits(), 3)),
    h("div", {}, section("Done means", definitions(brief), 5), section("Checks", checks(), 4), section("Approval", approval(brief), 4)),
  ];
  fill(byId("top"), h("section.brief", {},
    h("h1", {}, titleOf()),
    h("p.facts", {}, commit ? commitFacts() : [
      h("span", {}, makers || brief.branch),
      h("span", {}, count(state.entries.filter(({ file }) => !file.history && !file.dropped).length, "file")),
      lineCounts(brief.added, brief.removed),
      h("code", { title: "The tree that an approval signs" }, `tree ${short(brief.change.tree)}`),
    ]),
    body && prose(body),
    notices.map(notice => h("p.notice.warn", {}, capital(notice))),
    leftOut.length > 0 && h("p.notice.warn", {}, `Untracked, and left out: ${some(leftOut)}. To take them in, run: rein review open --all`),
    sections.length > 0 && h("div.sections.card", {}, sections.filter(column => column.childElementCount > 0))));
}

/** @param {string[]} names */
const some = names => names.slice(0, 5).map(oneLine).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");

function commitFacts() {
  const { brief, commit, order = [] } = view();
  return [
    h("span", {}, `Commit ${order.indexOf(commit) + 1} of ${order.length}`),
    h("span", {}, brief.commits.find(each => each.commit === commit)?.author),
    h("code", {}, short(commit)),
    button("Back to the whole change", () => go({ change: state.name }), "link"),
  ];
}

/** @param {string} title @param {Child[]} all @param {number} most */
function section(title, all, most) {
  const items = all.filter(Boolean);
  const shown = unfolded.has(title) || items.length <= most + 1 ? items : items.slice(0, most);
  const unfold = () => {
    unfolded.add(title);
    drawBrief();
  };
  return items.length > 0 && h("section", {},
    h("h3", {}, title),
    h("ul", {}, shown.map(item => h("li", {}, item))),
    shown.length < items.length && button(`Show ${items.length - shown.length} more`, unfold, "link"));
}

/** A long prompt shows its start until it is opened. @param {{text: string}} asked */
function prompt({ text }) {
  const start = text.trim().split("\n")[0].slice(0, 200).toWellFormed();
  if (start === text.trim()) return h("blockquote", {}, prose(start));
  return h("blockquote", {}, h("details", {}, h("summary", {}, `${start}…`), prose(text)));
}

function risks() {
  return state.entries.flatMap(({ file }) => {
    const reasons = (file.reasons ?? []).filter(reason => toneOf(reason) !== "mild");
    if (reasons.length === 0) return [];
    const line = reasons[0].line ?? 0;
    const label = [
      h(`span.dot.${toneOf(reasons[0])}`),
      h("span", {}, h("code", {}, whereIs({ path: file.path, line, end_line: line })), " ", reasons.map(({ text }) => text).join("; ")),
    ];
    return [button(label, () => goToLine(file.path, "new", line), "plain.item")];
  });
}

function comments() {
  return state.threads.filter(thread => !thread.resolved).map(thread => {
    const show = () => {
      const row = list.find(`t/${thread.id}`);
      if (row) goToRow(row);
    };
    const last = thread.messages.length - 1;
    const words = [last > 0 && `${thread.authors[last]}: `, thread.messages[last].text];
    const label = h("span.clipped", {}, h("code", {}, whereIs(thread)), " ", words);
    return button([h(`span.dot.${thread.finding?.blocking ? "bad" : "accent"}`), label], show, "plain.item");
  });
}

function commits() {
  const all = view().brief.commits;
  return all.length < 2 ? [] : all.map(({ commit, subject, reasons = [] }) => {
    const risk = reasons.find(reason => toneOf(reason) !== "mild");
    const label = [h("code.soft", {}, short(commit)), h("span.clipped", {}, subject), risk && pill(toneOf(risk), risk.text, risk.path)];
    return button(label, () => go({ change: state.name, commit }), "plain.item");
  });
}

/** @param {Brief} brief */
function definitions(brief) {
  return brief.definitions.flatMap(({ title, criteria }) => [
    h("b", {}, title),
    ...criteria.map(({ text, command: run, standing }) => h("div.item", { title: run ?? "" },
      pill(...standings[standing]), h("span", {}, text || run || "A command that stays in its author's clone"))),
  ]);
}

function checks() {
  const { brief, work } = view();
  const results = brief.checks.map(({ slot, project, result, tests, command: run }) => {
    const name = [slot, project !== "." && ` in ${project}`, tests && ` (${count(tests.passed + tests.failed, "test")})`];
    if (result === "pass") return pill("good", ["✓ ", name], run);
    return pill("bad", ["✗ ", name, result === "empty" ? " ran no test" : " fails"], run);
  });
  return [results.length > 0 ? h("div.pills", {}, results) : h("span.soft", {}, "None has run on this tree."), ...workItems(work)];
}

/** Says what the checks have shown that the diff does not. @param {Work} work @returns {Child[]} */
export function workItems({ weakened = [], more = 0, unproven = [], compare, left_to_ci: isLeftToCI, failing = [] }) {
  return [
    ...weakened.map(({ text, failure, reason }) => bullet("bad", `Weakened: ${text}`,
      reason && h("div.soft", {}, `The author says: ${reason}`),
      failure && h("details", {}, h("summary.soft", {}, "How the old test fails"), h("pre.quote", {}, failure)))),
    more > 0 && bullet("bad", `Weakened: ${count(more, "more test")}`),
    ...failing.map(run => bullet("bad", "A criterion fails, and an approval lets the work merge all the same: ", h("code", {}, run))),
    ...unproven.map(line => bullet("warn", capital(line))),
    compare && bullet("warn", "Tests changed, and nothing has compared them with the base's.", command(compare)),
    isLeftToCI && bullet("warn", "Tests changed, and nothing has compared them with the base's. Leave that to CI, since it may be a fork's."),
  ];
}

/** @param {Reviewer} reviewer */
const nameOf = reviewer => reviewer.email + (reviewer.by_hand ? "" : " (automatic)");

/** @param {Brief} brief */
function approval({ approval: { by, part, problems, owners, candidates, stage }, rejections }) {
  return [
    ...rejections.map(({ by: reviewer, reason, earlier }) => bullet(earlier ? "warn" : "bad",
      `${nameOf(reviewer)} requested changes${earlier ? " to an earlier version" : ""}${reason ? `: ${reason}` : ""}`)),
    by.length > 0 && bullet(part ? "warn" : "good", `Approved by ${by.map(nameOf).join(", ")}${part ? `, on ${part}` : ""}`),
    ...problems.map(({ summary }) => bullet("unread", capital(summary))),
    owners?.map(rule => bullet("unread", rule)),
    candidates && bullet("unread", `Who can give it: ${some(candidates)}`),
    problems.length === 0 && bullet("good", `Nothing blocks the ${stage}.`),
  ];
}
