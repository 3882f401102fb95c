// The bar at the top, and the banner under it.

import { progress, relayout, setShowsAll } from "./diff.js";
import { attempt, button, byId, fill, h, short } from "./dom.js";
import { showFind } from "./find.js";
import { showKeys } from "./keys.js";
import { go } from "./route.js";
import { isSplit, prefer, preference, state, view } from "./state.js";
import { showVerdict } from "./verdict.js";

/** @param {string} repository @param {string} [branch] */
export function crumbs(repository, branch) {
  return h("div.crumbs", {},
    h("b.logo", {}, "rein"),
    button(repository, () => go({ queue: "" }), "plain.soft", "The queue (q)"),
    branch && [h("span.soft", {}, "/"), h("b.clipped", {}, branch)]);
}

export const commonButtons = () => [
  button("◐", toggleTheme, "plain.icon", "Light or dark (t)"),
  button("?", showKeys, "plain.icon", "Keys (?)"),
];

export function drawBar() {
  const { repository, brief } = view();
  const { read, all } = progress();
  fill(byId("bar"),
    button("☰", () => document.body.classList.toggle("shows-tree"), "plain.icon.narrow-only", "Files"),
    crumbs(repository, brief.branch),
    scope(),
    h("span.progress", {}, h("progress", { max: Math.max(all, 1), value: read }), h("small", {}, `${read} of ${all} reviewed`)),
    h("span.wide-only", {},
      button("Find", showFind, "plain", "Find a file or a changed line (/)"),
      button(isSplit() ? "Unified" : "Split", toggleLayout, "plain", "Unified or split (s)"),
      commonButtons()),
    !state.hasEnded && h("span.verdicts", {},
      button("Request changes", () => showVerdict("reject"), "reject", "Request changes (r)"),
      button("Approve", () => showVerdict("approve"), "approve", "Approve (a)")));
}

/** The choice of what is unread, the whole change, or one commit. */
function scope() {
  const { brief, order = [], commit } = view();
  const subjects = new Map(brief.commits.map(each => [each.commit, each.subject]));
  const select = h("select", { ariaLabel: "What to show" },
    h("option", { value: "unread" }, "Left to read"),
    h("option", { value: "all" }, "Everything"),
    order.length > 1 && h("optgroup", { label: "One commit" },
      order.map(id => h("option", { value: id }, `${short(id)} ${subjects.get(id)}`))));
  select.value = commit || (state.showsAll ? "all" : "unread");
  select.addEventListener("change", () => attempt(() => {
    if (subjects.has(select.value)) go({ change: state.name, commit: select.value });
    else showWhole(select.value === "all");
    byId("scroller").focus({ preventScroll: true });
  }));
  return select;
}

/** Shows the change as a whole, with or without what the person has read. @param {boolean} showsAll */
export function showWhole(showsAll) {
  if (view().commit) {
    state.showsAll = showsAll;
    go({ change: state.name });
    return;
  }
  setShowsAll(showsAll);
  drawBar();
}

/**
 * Goes through the commits in order. The whole change stands before the first and after the last.
 * @param {1 | -1} direction
 */
export function stepCommit(direction) {
  const stops = ["", ...(view().order ?? [])];
  if (stops.length > 2) go({ change: state.name, commit: stops.at((stops.indexOf(view().commit) + direction) % stops.length) });
}

export function toggleLayout() {
  prefer("layout", isSplit() ? "unified" : "split");
  relayout();
  drawBar();
}

export function applyTheme() {
  document.documentElement.dataset.theme = preference("theme") ?? "system";
}

/** Turns the system's theme round, or goes back to following it. */
export function toggleTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  prefer("theme", preference("theme") === opposite ? "system" : opposite);
  applyTheme();
}

/**
 * Shows a line under the bar or, with no children, takes it away.
 * @param {string} tone @param {Child[]} children
 */
export function banner(tone, ...children) {
  const element = byId("banner");
  element.className = tone;
  element.hidden = children.length === 0;
  fill(element, children);
}
