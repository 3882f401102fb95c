// What the page is showing.

export const state = {
  /** @type {ChangeView | undefined} */
  view: undefined,
  /** The change's name in the address. It is "" for the one that rein was started with. */
  name: "",
  /** @type {Entry[]} */
  entries: [],
  /** @type {Thread[]} */
  threads: [],
  /** Whether to show what the person has read, too. */
  showsAll: false,
  hasMovedOn: false,
  hasSigned: false,
  hasEnded: false,
};

export function view() {
  if (!state.view) throw new Error("No change is open.");
  return state.view;
}

/** @returns {Place} */
export const place = () => ({ version: view().version, commit: view().commit });

/** @param {ChangedFile} file */
export const isRead = file => Boolean(file.proof) && !file.rest;

/** Only a file that lands can be marked or commented on. @param {Entry} entry */
export const lands = entry => entry.group === "first" || entry.group === "rest";

/** Returns the id in a version, which is a mode and an id. @param {string} version */
export const blobOf = version => version.slice(version.indexOf(" ") + 1);

/** @param {string} path */
export const entryOf = path => state.entries.find(entry => entry.file.path === path);

// Each run of rein has another port. Preferences are no secret, so they go in a cookie, which all ports share.

/** @param {"layout" | "theme"} name */
export const preference = name => new RegExp(`\\brein-${name}=(\\w+)`).exec(document.cookie)?.[1];

/** @param {"layout" | "theme"} name @param {string} value */
export function prefer(name, value) {
  const year = 365 * 24 * 60 * 60;
  document.cookie = `rein-${name}=${value}; max-age=${year}; samesite=strict`;
}

export const narrow = matchMedia("(max-width: 900px)");

export const isSplit = () => !narrow.matches && preference("layout") === "split";
