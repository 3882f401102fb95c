package modeltest

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/internal/git"
	"rein/internal/testenv"
)

// An objectWriter puts the game's commits into a repository as loose objects. A
// process for each would take longer than all that is being tested.
type objectWriter struct {
	gitDir  testenv.Folder
	written map[git.ID]bool
	ids     map[*commit]git.ID
}

func (w objectWriter) write(kind string, body []byte) (sum [sha1.Size]byte) {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(body)), body...)
	sum = sha1.Sum(object)
	if id := idOf(sum); !w.written[id] {
		var stored bytes.Buffer
		packer := must(zlib.NewWriterLevel(&stored, zlib.NoCompression))
		must(packer.Write(object))
		check(packer.Close())
		w.gitDir.Write(fmt.Sprintf("objects/%s/%s", id[:2], id[2:]), stored.String())
		w.written[id] = true
	}
	return sum
}

func idOf(sum [sha1.Size]byte) git.ID { return git.ID(fmt.Sprintf("%x", sum)) }

// tree writes texts by their paths, which are at most one folder deep.
func (w objectWriter) tree(texts map[string]string) [sha1.Size]byte {
	// A folder sorts as its name with a slash.
	entries, folders := map[string]string{}, map[string]map[string]string{}
	for path, text := range texts {
		folder, name, isInside := strings.Cut(path, "/")
		if !isInside {
			sum := w.write("blob", []byte(text))
			entries[path] = "100644 " + path + "\x00" + string(sum[:])
			continue
		}
		if folders[folder] == nil {
			folders[folder] = map[string]string{}
		}
		folders[folder][name] = text
	}
	for folder, inside := range folders {
		sum := w.tree(inside)
		entries[folder+"/"] = "40000 " + folder + "\x00" + string(sum[:])
	}
	var body []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		body = append(body, entries[name]...)
	}
	return w.write("tree", body)
}

// fixedFiles keep git from taking a file's rename for its folder's.
var fixedFiles = map[string]string{"lib/README": "Libraries.\n", "auth/README": "Logins.\n"}

func (w objectWriter) treeOf(c content) git.ID {
	texts := maps.Clone(fixedFiles)
	texts[policy.MailmapFile] = mailmap()
	for file := firstName; file < slots; file++ {
		if path, text := c.fileOf(file); text != "" {
			texts[path] = text
		}
	}
	return idOf(w.tree(texts))
}

// beforePolicy is the parent of the game's first commit, which adds the policy.
func (w objectWriter) beforePolicy() git.ID {
	return w.commit(&commit{number: -1}, idOf(w.tree(fixedFiles)))
}

func (w objectWriter) id(c *commit) git.ID {
	if w.ids[c] == "" {
		var parents []git.ID
		for _, parent := range c.parents {
			parents = append(parents, w.id(parent))
		}
		if parents == nil {
			parents = append(parents, w.beforePolicy())
		}
		w.ids[c] = w.commit(c, w.treeOf(c.content), parents...)
	}
	return w.ids[c]
}

func (w objectWriter) commit(c *commit, tree git.ID, parents ...git.ID) git.ID {
	body := fmt.Appendf(nil, "tree %s\n", tree)
	for _, parent := range parents {
		body = fmt.Appendf(body, "parent %s\n", parent)
	}
	when := clock(c.time).Unix()
	body = fmt.Appendf(body, "author %s <%s> %d +0000\n", c.author, c.authorEmail(), when)
	body = fmt.Appendf(body, "committer %s <%s> %d +0000\n\n%s\n", c.committer, c.committerEmail(), when, cmp.Or(c.subject, c.String()))
	return idOf(w.write("commit", body))
}
