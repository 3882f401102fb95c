package guard

import (
	"slices"
	"strings"
)

// A Severity is how much a call can cost.
type Severity string

// The severities. By default a critical call is denied and the others are put to a person.
const (
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

func (r Rule) reason() Reason {
	switch {
	case r.pack() == ownPack:
		return Reason{"a rule in the settings names it", 50}
	case r.pack() == selfPack:
		return Reason{"what follows would go unchecked", 50}
	case r.pack() == "secrets", r == Exfiltration:
		return Reason{"only replacing the secret could undo it", 65}
	case r == BrowserChallenge:
		return Reason{"the site asks for a person, and may lock the account", 50}
	case r.Severity == Critical:
		return Reason{"it cannot be undone, and is never meant", 90}
	case r.Severity == High:
		return Reason{"only a backup could undo it", 65}
	default:
		return Reason{"it can be undone, with effort", 35}
	}
}

// A Rule is one kind of call that the guard stops. Its ID starts with its pack.
type Rule struct {
	ID          string   `json:"id"`
	Severity    Severity `json:"severity"`
	Summary     string   `json:"summary"`
	Alternative string   `json:"alternative"`
}

func (r Rule) pack() string {
	pack, _, _ := strings.Cut(r.ID, ".")
	return pack
}

// selfPack protects rein itself. No preset or own rule loosens it.
const selfPack = "rein"

// The rules that need more than a command's words. The rest are in packs.go.
var (
	deleteEverything = Rule{"files.delete-everything", Critical, "it deletes a home or system folder", "ls -la PATH"}
	deleteOutside    = Rule{"files.delete-outside", High, "it deletes files outside the project", "ls -la PATH"}
	deleteWork       = Rule{"files.delete-work", High, "it deletes work that git does not have", "mv -n PATH PATH.bak"}
	deleteUnknown    = Rule{"files.delete-unknown", High, "it deletes folders that cannot be told in advance; name them", "git clean -ndx"}
	overwriteOutside = Rule{"files.overwrite-outside", Medium, "it overwrites a file outside the project", "cp -n PATH PATH.bak"}
	writeProtected   = Rule{"files.protected", High, "it changes a protected file", "git diff"}

	deleteRepository = Rule{"git.delete-repository", High, "it deletes a repository, with all history that is not pushed", "git status"}
	writeGit         = Rule{"git.internals", High, "it changes git's own files", "git status"}
	discardWork      = Rule{"git.discard", High, "it discards uncommitted work", "git stash push --include-untracked"}
	dropStash        = Rule{"git.drop-stash", High, "it drops stashed work", "git stash list"}
	dropBranch       = Rule{"git.drop-branch", Medium, "it deletes a branch whose commits are on no other", "git branch -d BRANCH"}
	forcePush        = Rule{"git.force-push", High, "it rewrites history on the remote", "git pull --rebase"}
	deleteRemote     = Rule{"git.delete-remote", High, "it deletes a tag, a shared branch or the only copy of a branch on the remote", "git branch BACKUP origin/BRANCH"}

	destroyData      = Rule{"db.destroy", High, "it destroys data in a database", "pg_dump DATABASE"}
	unreadStatements = Rule{"db.unread", High, "it runs more than 32 MiB of statements, which is too much to check", "grep -ciE 'drop|truncate|delete' FILE"}

	writeDisk   = Rule{"system.disk", Critical, "it overwrites a disk", "lsblk -f"}
	permissions = Rule{"system.permissions", High, "it changes the owner or mode of a whole tree outside the project", "ls -ld PATH"}
	forkBomb    = Rule{"system.fork-bomb", Critical, "it starts processes until the machine stops", "ulimit -u"}

	readSecret = Rule{"secrets.read", High, "it exposes a secret file", "grep -c NAME .env"}
	runFetched = Rule{"download.run", High, "it runs a download that nobody has read", "curl -fsSL URL -o /tmp/install.sh"}

	toolDestroys = Rule{"mcp.destroy", High, "the tool destroys data or infrastructure", "rein guard pending"}
	toolBulk     = Rule{"mcp.bulk", High, "the tool deletes many things at once", "rein guard pending"}
	toolPays     = Rule{"mcp.payment", High, "the tool moves money", "rein guard pending"}

	skipHooks   = Rule{"rein.skip-hooks", Critical, "it skips the git hooks", "rein status"}
	removeHooks = Rule{"rein.hooks", High, "it changes or removes hooks", "rein doctor"}
	editPolicy  = Rule{"rein.policy", High, "it changes rein's settings or state", "rein status"}
	editRecords = Rule{"rein.records", Critical, "it writes to rein's records", "rein review list"}
	readOwnKey  = Rule{"rein.signing-key", Critical, "it reads rein's signing key", "rein trust key"}
	readSignIns = Rule{"rein.sign-ins", Critical, "it reads the browser sign-ins that rein keeps", "rein guard sign-ins"}
	asPerson    = Rule{"rein.approve", Critical, "that is a person's decision", "rein review run"}

	tooLarge    = Rule{"rein.limit", Critical, "the call cannot be judged", "bash FILE"}
	noSettings  = Rule{"rein.broken-settings", Medium, "the guard's settings cannot be read", "rein doctor"}
	unparseable = Rule{"shell.unparseable", Medium, "the command cannot be parsed, and so not judged", "bash -n FILE"}
	unknownCode = Rule{"shell.hidden", Medium, "it runs code that was decoded on the spot", "base64 -d FILE"}
	typedInto   = Rule{"shell.interactive", High, "what is typed into it later cannot be judged; pass each command in the call itself", "bash -c COMMAND"}
)

// BrowserChallenge is the rule that package browser applies.
var BrowserChallenge = Rule{"browser.challenge", High, "it works on something that only a person may answer", "rein guard pending"}

// SessionPack holds the rules that package risk applies to a whole session.
const SessionPack = "session"

// Its rules.
var (
	Exfiltration = Rule{"session.exfiltration", High, "it sends away a file that may hold a secret", "grep -c NAME FILE"}
	Escalation   = Rule{"session.escalation", High, "this session's deletions have become harder and harder to undo", "rein guard log"}
	ManyDeletes  = Rule{"session.many-deletes", Medium, "this session has deleted many things, one by one", "git status"}
	Drift        = Rule{"session.drift", Medium, "this session has moved far from the scope of its definition of done", "rein dod show"}
	Tightened    = Rule{"session.tightened", Medium, "this session has been denied several times within minutes", "rein guard log"}
)

// Rules lists the built-in rules.
func Rules() []Rule {
	all := []Rule{
		deleteEverything, deleteOutside, deleteWork, deleteUnknown, overwriteOutside, writeProtected,
		deleteRepository, writeGit, discardWork, dropStash, dropBranch, forcePush, deleteRemote, destroyData,
		writeDisk, permissions, forkBomb, readSecret, runFetched, toolDestroys, toolBulk, toolPays,
		skipHooks, removeHooks, editPolicy, editRecords, readOwnKey, asPerson, tooLarge, noSettings, unparseable, unknownCode,
		Exfiltration, Escalation, ManyDeletes, Drift, Tightened,
		BrowserChallenge, readSignIns, unreadStatements, typedInto,
	}
	for row := range allRows() {
		if !slices.ContainsFunc(all, func(r Rule) bool { return r.ID == row.rule.ID }) {
			all = append(all, *row.rule)
		}
	}
	slices.SortFunc(all, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return all
}

// oneOf reports whether a list, with spaces between its items, holds a word.
func oneOf(list, word string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

// matchesOne is oneOf for a list whose items may start or end with *.
func matchesOne(list, word string) bool {
	if strings.IndexByte(list, '*') < 0 {
		return oneOf(list, word)
	}
	for item := range strings.SplitSeq(list, " ") {
		rest, anyStart := strings.CutPrefix(item, "*")
		rest, anyEnd := strings.CutSuffix(rest, "*")
		switch {
		case anyStart && anyEnd && strings.Contains(word, rest), anyStart && strings.HasSuffix(word, rest),
			anyEnd && strings.HasPrefix(word, rest), word == rest:
			return true
		}
	}
	return false
}
