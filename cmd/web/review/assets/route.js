// The address says what to show: the queue, or a change and perhaps one of its commits.

import { ask } from "./api.js";
import { banner, commonButtons, crumbs, drawBar } from "./bar.js";
import { drawBrief, titleOf } from "./brief.js";
import { list, setFiles } from "./diff.js";
import { button, byId, capital, fill, h, messageOf } from "./dom.js";
import { draftsStored, loadDrafts } from "./drafts.js";
import { showQueue } from "./queue.js";
import { state } from "./state.js";
import { drawTree } from "./tree.js";

/** @param {{change?: string, commit?: string, queue?: ""}} to */
export function go({ change, commit, queue }) {
  const parts = new URLSearchParams();
  if (queue !== undefined) parts.set("queue", "");
  if (change) parts.set("change", change);
  if (commit) parts.set("commit", commit);
  history.pushState(null, "", `/#${parts}`);
  void followAddress();
}

/** Shows what the address names. Between a change's commits it stays with the version that is on the screen. */
export const followAddress = () => load(true);

/** Shows what the address names, as it is now. */
export const show = () => load(false);

let loads = 0;

/** Reports whether there is something to show. @param {boolean} keepsVersion */
async function load(keepsVersion) {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [name, commit, turn] = [parts.get("change") ?? "", parts.get("commit") ?? "", ++loads];
  const version = keepsVersion && state.name === name ? state.view?.version : undefined;
  document.body.ariaBusy = "true";
  try {
    await draftsStored();
    const view = parts.has("queue") ? undefined : await ask("view", { name, commit, version });
    const queue = view?.brief ? undefined : await ask("queue", { fetch: false });
    if (turn !== loads) return true;
    if (!version || !view) resetNews();
    if (view?.brief) showChange(name, { ...view, brief: view.brief });
    if (queue) showQueue(queue);
    return true;
  } catch (error) {
    showFailure(messageOf(error));
    return false;
  } finally {
    document.body.ariaBusy = "false";
  }
}

function resetNews() {
  state.hasMovedOn = state.hasSigned = false;
  banner("");
}

/** @param {string} name @param {ChangeView} view */
function showChange(name, view) {
  if (name !== state.name) state.showsAll = false;
  Object.assign(state, { name, view, threads: view.threads ?? [] });
  document.body.className = "change";
  document.title = `${titleOf()} · rein`;
  list.setRows([]);
  list.scroller.scrollTop = 0;
  loadDrafts();
  setFiles(view.files ?? []);
  drawBrief();
  drawBar();
  drawTree();
  list.paint();
  list.scroller.focus({ preventScroll: true });
}

/** Shows a page that is not a change. @param {string} repository @param {Child[]} children */
export function showPlain(repository, ...children) {
  Object.assign(state, { view: undefined, entries: [], threads: [] });
  document.body.className = "plain";
  list.setRows([]);
  fill(byId("bar"), crumbs(repository), h("span.progress"), commonButtons());
  fill(byId("top"), children);
}

/** What is on the screen stays there, with any text that is being typed. @param {string} message */
function showFailure(message) {
  const again = button("Try again", show, "small");
  if (state.view) banner("bad", capital(message), again);
  else showPlain("", h("section.empty", {}, h("h1", {}, "The review cannot be shown"), h("p", {}, capital(message)), again));
}
