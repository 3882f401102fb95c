// Approving, and requesting changes.

import { ask, inWords } from "./api.js";
import { banner } from "./bar.js";
import { workItems } from "./brief.js";
import { progress } from "./diff.js";
import { bullet, button, capital, command, count, fill, h, messageOf, short, showDialog } from "./dom.js";
import { drafts, draftsStored, saveDraft, unsentComments } from "./drafts.js";
import { refreshRecords } from "./news.js";
import { go } from "./route.js";
import { place, state, view } from "./state.js";

/** @typedef {"approve" | "reject"} Kind */

/** What the page knows, and the server does not. @param {Kind} kind */
function cautions(kind) {
  const { read, all } = progress();
  const unsent = unsentComments().length;
  return [
    state.hasMovedOn && "The change has moved on. This is about the version on the screen, and not the newer one.",
    view().commit && "One commit is on the screen, and this is about the whole change.",
    unsent > 0 && `${count(unsent, "comment")} that you began ${unsent === 1 ? "is" : "are"} not sent.`,
    kind === "approve" && !view().commit && read < all && `You have not marked ${all - read} of the ${count(all, "file")} as reviewed.`,
    kind === "reject" && !view().commit && read < all && `The next round shows ${count(all - read, "unmarked file")} in full again.`,
  ];
}

/** @param {Child[]} lines */
const warnings = lines => lines.map(line => typeof line === "string" && line && bullet("warn", line));

/** @param {Kind} kind */
export async function showVerdict(kind) {
  if (state.hasEnded) return;
  const { brief, agent, order = [] } = view();
  const draft = drafts.get("verdict") ?? { key: "verdict", text: "" };
  const placeholder = `${kind === "approve" ? "A note, if you wish." : "What must change?"} It is shared with the record.`;
  const reason = h("textarea", { value: draft.text, rows: 3, placeholder, ariaLabel: "Your reason" });
  const [told, actions, failure] = [h("div.told"), h("div.actions"), h("p.notice.bad", { hidden: true, role: "alert" })];
  const what = [brief.branch, order.length > 0 && count(order.length, "commit"), `tree ${short(brief.change.tree)}`];
  const dialog = showDialog("verdict",
    h("h2", {}, kind === "approve" ? "Approve this change" : "Request changes"),
    h("p.soft", {}, what.filter(Boolean).join(" · ")),
    warnings(cautions(kind)), told, reason, failure, actions);
  reason.focus();
  reason.addEventListener("input", () => saveDraft(Object.assign(draft, { text: reason.value })));
  reason.addEventListener("keydown", event => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) actions.querySelector("button")?.click();
  });

  /** @type {Form} */
  const form = {
    kind, at: place(), reason, told,
    async run(action) {
      actions.inert = failure.hidden = true;
      for (const each of actions.querySelectorAll("button")) each.disabled = true;
      try {
        await draftsStored();
        await action();
      } catch (error) {
        fill(failure, capital(messageOf(error)));
        failure.hidden = false;
      }
      for (const each of actions.querySelectorAll("button")) each.disabled = false;
      actions.inert = false;
    },
    offer: (...buttons) => fill(actions, buttons, button("Cancel", () => dialog.close(), "cancel")),
    close() {
      drafts.delete(draft.key); // rein drops its copy with the verdict
      dialog.close();
    },
  };
  form.offer();
  if (agent) offerUnsigned(form, agent);
  else if (kind === "approve") await form.run(() => sign(form));
  else form.offer(button("Sign and request changes", () => form.run(() => sign(form)), "reject"));
}

/**
 * A Form is the open dialog. It holds the version that was on the screen when it opened.
 * @typedef {object} Form
 * @property {Kind} kind
 * @property {Place} at
 * @property {HTMLTextAreaElement} reason
 * @property {HTMLElement} told
 * @property {(action: () => Promise<void>) => Promise<void>} run It runs one action at a time, and shows a failure.
 * @property {(...buttons: Child[]) => void} offer
 * @property {() => void} close
 */

/**
 * An approval is signed only with the digest of what the person was told, which the first request brings.
 * @param {Form} form @param {string} [told]
 */
async function sign(form, told) {
  const { kind, at, reason } = form;
  const { read, all } = progress();
  const answer = await ask("sign", { ...at, kind, reason: reason.value, all_read: !at.commit && read === all, told });
  if (answer.signed) {
    form.close();
    await announce(kind, answer);
    return;
  }
  fill(form.told,
    told && h("p.notice.warn", {}, "Nothing was signed, since there is something new to know. Read it, and approve again."),
    workItems(answer.work), warnings((answer.warnings ?? []).map(capital)),
    h("small", {}, `Your key ${answer.key} signs it. If that asks for a passphrase or a touch, look at the terminal.`));
  form.offer(button("Sign and approve", () => form.run(() => sign(form, answer.told)), "approve"));
}

/** @param {Kind} kind @param {Signing} answer */
async function announce(kind, { listed, sent, unsent, posted, unposted }) {
  const { waits } = view();
  state.hasSigned = true;
  banner(kind === "approve" && listed && !unsent && !unposted ? "good" : "warn",
    h("b", {}, kind === "approve" ? "Approved, and signed." : "Changes requested, and signed."),
    sent && h("span", {}, "The record is on the remote."),
    unsent && h("span", {}, `It is not on the remote yet: ${inWords(unsent)}`),
    posted && h("span", {}, "The review is on the forge."),
    unposted && h("span", {}, capital(inWords(unposted))),
    !listed && h("span", {}, "Your key is not listed, so this counts for your own commits and not for a merge."),
    waits ? h("span", {}, "You can close this tab.") : button("Go to the queue", () => go({ queue: "" }), "small"));
  if (!waits) await refreshRecords();
}

/** @param {string} text */
const quoted = text => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/**
 * A page that cannot sign shows the command that does, and can still end the agent's wait.
 * @param {Form} form @param {string} agent
 */
function offerUnsigned(form, agent) {
  const { kind, at, reason } = form;
  const { command: name, waits } = view();
  const showCommand = () => fill(form.told,
    h("p", {}, `${capital(agent)} opened this page, so it cannot sign. `,
      `To sign, run this in a terminal of your own${waits ? ", and the agent goes on" : ""}:`),
    command(`rein review ${kind} ${name}${reason.value.trim() && ` -m ${quoted(reason.value.trim())}`}`));
  showCommand();
  reason.addEventListener("input", showCommand);
  const finish = async () => {
    await ask("finish", { ...at, requests_changes: kind === "reject", reason: reason.value });
    form.close();
  };
  if (!waits) return;
  if (kind === "reject") form.offer(button("Send to the agent, unsigned", () => form.run(finish), "reject"));
  else form.offer(button("Finish with no verdict", () => form.run(finish), "finish"));
}
