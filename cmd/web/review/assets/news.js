// Noticing what happens while the page is open.

import { ask } from "./api.js";
import { banner, drawBar } from "./bar.js";
import { drawBrief } from "./brief.js";
import { relayout } from "./diff.js";
import { button, byId, h } from "./dom.js";
import { show } from "./route.js";
import { place, state, view } from "./state.js";
import { redrawInTree } from "./tree.js";

/** Takes in new comments, checks and verdicts. The version on the screen stays. */
export async function refreshRecords() {
  const shown = view();
  const { brief = shown.brief, records, work, notices, threads = [] } = await ask("view", place());
  if (state.view !== shown) return;
  Object.assign(shown, { brief, records, work, notices });
  state.threads = threads;
  drawBrief();
  relayout();
  state.entries.forEach(redrawInTree);
}

async function check() {
  const shown = state.view;
  if (!shown || document.hidden) return;
  const news = await ask("news", place());
  if (state.view !== shown || state.hasEnded) return;
  if (news.moved_on !== state.hasMovedOn) {
    state.hasMovedOn = news.moved_on;
    if (!news.moved_on) banner("");
    else banner("accent", h("b", {}, "The change has moved on."), "This is an earlier version.", button("Update (u)", show, "small"));
  }
  if (news.records !== shown.records) await refreshRecords();
}

/** Asks every two seconds or, where an answer is slow, seldom enough to leave the machine nine tenths of its time. */
export async function watch() {
  if (state.hasEnded) return;
  const began = performance.now();
  await check().catch(() => {}); // the next one may work, and stay says when the server has gone
  setTimeout(watch, Math.max(2000, 9 * (performance.now() - began)));
}

/** @type {Record<Verdict, string>} */
const endings = {
  approved: "Approved, and signed.",
  "changes-requested": "Your request for changes is sent.",
  none: "rein has stopped serving this page.",
};

/** Keeps the server running while the tab is open, and says when it has ended. */
export async function stay() {
  const verdict = await ask("stay", {}).catch(() => undefined);
  state.hasEnded = true;
  if (state.view) drawBar();
  if (state.hasSigned && state.view?.waits) return;
  if (verdict && verdict !== "none") /** @type {HTMLDialogElement} */ (byId("dialog")).close();
  banner(verdict === "approved" ? "good" : "warn", h("b", {}, endings[verdict ?? "none"]), "You can close this tab.");
}
