// What the server sends. Each type mirrors the Go type of much the same name, which has the comments.

interface Place { version: string; commit: string }

interface View extends Place {
  drafts?: Record<string, Draft>;
  repository: string;
  records: string;
  waits: boolean;
  command: string;
  agent?: string;
  brief?: Brief;
  work: Work;
  notices?: string[];
  order?: string[];
  message?: string;
  files?: ChangedFile[];
  threads?: Thread[];
}

/** A view of a change that is not empty. */
interface ChangeView extends View { brief: Brief }

interface Brief {
  change: { source: string; name: string; tree: string; commit?: string; left_out?: string[] };
  branch?: string;
  authors: string[];
  added: number;
  removed: number;
  asked: { text: string }[];
  definitions: { title: string; criteria: { text?: string; command?: string; standing: Standing }[] }[];
  checks: Check[];
  rejections: { by: Reviewer; reason?: string; earlier: boolean }[];
  approval: { stage: string; by: Reviewer[]; part?: string; problems: Problem[]; owners?: string[]; candidates?: string[] };
  commits: Commit[];
}

type Standing = "passes" | "unproven" | "fails" | "not-run" | "ticked" | "unticked" | "dropped";
interface Check {
  slot: string;
  project: string;
  command: string;
  result: "pass" | "fail" | "empty";
  tests?: { passed: number; failed: number };
}

interface Reviewer { email: string; by_hand: boolean }
interface Commit { commit: string; subject: string; author: string; state: string; files: number; reasons?: Reason[] }
interface Reason { kind: string; text: string; path: string; line?: number }
interface Problem { code: string; summary: string; fixes?: { label: string; command: string }[] }

interface Work {
  weakened?: { text: string; failure?: string; reason?: string }[];
  more?: number;
  unproven?: string[];
  compare?: string;
  left_to_ci?: boolean;
  failing?: string[];
}

interface Diff { old: string; new: string; binary?: boolean; hunks: Hunk[]; moves?: Move[] }
interface Hunk { old: number; removed: number; new: number; added: number }
interface Move { removed?: boolean; line: number; count: number; path: string; other_line: number; indented?: boolean }

interface ChangedFile extends Diff {
  path: string;
  from?: string;
  reasons?: Reason[];
  folded?: "generated" | "lock-file" | "moved";
  proof?: "mark" | "verdict";
  rest?: Diff;
  relayed?: boolean;
  stale?: boolean;
  dropped?: boolean;
  history?: { commit: string; subject: string; lines?: string[]; restores?: boolean };
}

interface Content {
  size: number;
  text: string;
  picture?: string;
  utf16?: boolean;
  too_large?: boolean;
  words?: [line: number, start: number, end: number][];
}

interface Spot { path: string; line: number; end_line: number; removed?: boolean; blob?: string }

interface Thread extends Spot {
  id: string;
  outdated: boolean;
  quote?: string;
  messages: { time: string; text: string; by_person: boolean }[];
  authors: string[];
  resolved: boolean;
  resolved_by?: string;
  finding?: { blocking: boolean; category: string; expected: string; observed: string; evidence: string };
}

interface Signing {
  warnings?: string[];
  work: Work;
  key?: string;
  told?: string;
  signed: boolean;
  listed: boolean;
  sent: boolean;
  unsent?: Problem;
  posted?: boolean;
  unposted?: Problem;
}

interface Hit { path: string; line: number; removed?: boolean; text: string }

interface QueueRow {
  kind: "owed" | "waiting" | "answered" | "idle";
  name: string;
  pull?: { number: number };
  change: string;
  subject: string;
  author: string;
  age: string;
  state: string;
  commits: number;
  files: number;
  added: number;
  removed: number;
}

interface Queue { repository: string; rows: QueueRow[]; unfetched?: Problem }
type Verdict = "approved" | "changes-requested" | "none";

/** Each request, and its answer. */
interface Api {
  enter: [{ token: string }, string];
  stay: [object, Verdict];
  view: [Partial<Place> & { name?: string }, View];
  news: [Place, { moved_on: boolean; records: string }];
  texts: [Diff & { path: string }, { old: Content; new: Content }];
  find: [Place & { text: string }, Hit[]];
  mark: [Place & { path: string; from?: string; old: string; new: string; reviewed: boolean }, object];
  comment: [Place & { thread?: string; resolve?: boolean; text: string; spot?: Spot }, { thread: Thread; unsent?: Problem }];
  sign: [Place & { kind: "approve" | "reject"; reason: string; all_read: boolean; told?: string }, Signing];
  draft: [Place & { key: string; draft: Draft | null }, object];
  finish: [Place & { requests_changes: boolean; reason: string }, object];
  queue: [{ fetch: boolean }, Queue];
}

// What the page makes of it.

type Side = "old" | "new";
type Group = "first" | "rest" | "dropped" | "history";

/** A file, and how it is being shown. */
interface Entry {
  key: string;
  file: ChangedFile;
  group: Group;
  /** The file's whole difference, or the rest of it that is unread. */
  diff: Diff;
  isOpen: boolean;
  /** The unchanged lines that the person has asked to see, as first and last line of the new side. */
  revealed: [number, number][];
  /** The long lines that they have asked to see in full. */
  unclipped: Set<string>;
  texts?: Record<Side, Lines>;
  isLoading?: boolean;
  isColoured?: boolean;
  failure?: string;
  rows: Row[];
  /** It changes when the file's rows must be drawn again. */
  stamp: number;
}

/** One version of a file. */
interface Lines extends Omit<Content, "words"> {
  lines: string[];
  isCRLF: boolean;
  words: Map<number, [start: number, end: number][]>;
  colours?: Colour[][];
}

/** Where a run of one syntax colour ends in its line, and its classes. */
type Colour = [end: number, classes: string];

/** A comment that is being typed. It starts a thread on a spot, or answers one. */
interface Draft { key: string; text: string; spot?: Spot; quote?: string; thread?: string }

interface BaseRow { key: string; entry?: Entry; height: number; top: number }
interface FileRow extends BaseRow { entry: Entry }
/** A side's line is 0 where the row has none. */
interface LineRow extends FileRow { kind: "line"; old: number; new: number; isChanged: boolean; isSplit: boolean; startsHunk: boolean }
interface GapRow extends FileRow { kind: "gap"; first: number; last: number }

type Row =
  | LineRow
  | GapRow
  | (FileRow & { kind: "head" })
  | (FileRow & { kind: "foot" })
  | (FileRow & { kind: "picture" })
  | (FileRow & { kind: "note"; text: string })
  | (FileRow & { kind: "move"; move: Move })
  | (BaseRow & { kind: "heading"; title: string; text: string })
  | (BaseRow & { kind: "thread"; thread: Thread; isAdrift: boolean })
  | (BaseRow & { kind: "editor"; draft: Draft; isAdrift: boolean });

type Child = Node | string | false | undefined | null | 0 | Child[];

interface Window {
  trustedTypes?: { createPolicy(name: string, rules: { createScriptURL(url: string): string }): { createScriptURL(url: string): string } };
}
