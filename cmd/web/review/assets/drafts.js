// Text that is typed and not yet sent. rein stores it at each key, so that it outlasts the page and rein itself.

import { ask } from "./api.js";
import { attempt } from "./dom.js";
import { place, view } from "./state.js";

/** @type {Map<string, Draft>} */
export const drafts = new Map();

/** What rein has yet to store, by key. @type {Map<string, Api["draft"][0]>} */
const unstored = new Map();
let storing = Promise.resolve();

export function loadDrafts() {
  drafts.clear();
  for (const draft of Object.values(view().drafts ?? {})) drafts.set(draft.key, draft);
}

/** It ends once rein has all that was typed. */
export const draftsStored = () => storing;

/** Requests go one at a time, and each takes the newest text. @param {string} key @param {Draft | null} draft */
function store(key, draft) {
  unstored.set(key, { ...place(), key, draft });
  storing = storing.then(() => attempt(async () => {
    const request = unstored.get(key);
    unstored.delete(key);
    if (request) await ask("draft", request);
  }));
}

/** @param {Draft} draft */
export function saveDraft(draft) {
  drafts.set(draft.key, draft);
  store(draft.key, draft.text ? draft : null);
}

/** @param {Draft} draft */
export function dropDraft(draft) {
  drafts.delete(draft.key);
  store(draft.key, null);
}

export const unsentComments = () => [...drafts.values()].filter(draft => draft.text.trim() && (draft.spot || draft.thread));
