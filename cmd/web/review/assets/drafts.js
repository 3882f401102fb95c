// Text that is typed and not yet sent. It is stored at each key, so that nothing which happens to the page loses it.

import { state } from "./state.js";

/** Each draft has an item of its own, so that two tabs do not undo each other's. */
const prefix = () => `draft ${JSON.stringify(state.name)} `;

/** @type {Map<string, Draft>} */
export const drafts = new Map();

export function loadDrafts() {
  drafts.clear();
  for (const item of Object.keys(localStorage).filter(key => key.startsWith(prefix()))) {
    /** @type {Draft} */
    const draft = JSON.parse(localStorage[item]);
    drafts.set(draft.key, draft);
  }
}

/** @param {Draft} draft */
export function saveDraft(draft) {
  drafts.set(draft.key, draft);
  if (draft.text) localStorage.setItem(prefix() + draft.key, JSON.stringify(draft));
  else localStorage.removeItem(prefix() + draft.key);
}

/** @param {Draft} draft */
export function dropDraft(draft) {
  drafts.delete(draft.key);
  localStorage.removeItem(prefix() + draft.key);
}

export const unsentComments = () => [...drafts.values()].filter(draft => draft.text.trim() && (draft.spot || draft.thread));
