//go:build integration && linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
)

const commitAll = "git add -A; git commit -qn -m "

// onBranch lands what one script makes, and has another make a branch.
func onBranch(t *testing.T, base, work string) workplace {
	w := newWorkplace(t)
	w.Sh(base + "\ngit add -A; rein review approve; git commit -qm Base; git push -q; git switch -qc topic")
	w.Sh(work + "\n" + commitAll + "Work")
	return w
}

func TestIntegrationReviewPageShowsAllThatLands(t *testing.T) {
	w := onBranch(t, `echo run >run.sh; printf 'one\ntwo\n' >endings; printf 'caf\351\n' >latin; printf 'a\r\nb\r\n' >windows
		echo 'var price = cost * count' >sum.js; echo '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>' >logo.svg
		seq 3 | sed 's/$/ is a line that is long enough to count/' >moved; seq 20 | cat moved - >from`,
		`echo password >secret; `+commitAll+`Oops; rm secret
		chmod +x run.sh; ln -s /etc/passwd link; printf '\0\1\2\3' >blob; sed -i 's/$/\r/' endings; printf 'caf\350\n' >latin
		printf 'a\r\nc\r\n' >windows; printf '\377\376h\0i\0\n\0' >wide; printf 'ok\342\200\256no\342\200\213\n' >hidden
		echo 'var price = cost * amount' >sum.js; seq 20 | cat - moved >from
		echo '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7" onload="console.log(1)"/>' >logo.svg
		echo '</script><img src=x onerror=console.log(2)>' >'<b id=name>'; head -c 5000 /dev/zero | tr '\0' x >long; echo end >>long
		mkdir sub; git update-index --add --cacheinfo 160000,$(git rev-parse main),sub`)
	page := newReviewTab(t, w.Env)
	page.resize(1360, 4000)
	page.open(serveReview(t, w.Folder).url)
	page.sees(".note", "An ordinary file becomes an executable", "a symbolic link", "a submodule", "A binary file: 4 bytes",
		"now all end in CRLF", "UTF-16")
	page.sees(".code", "/etc/passwd", "Subproject commit "+w.Git("rev-parse", "main"), "okU+202EnoU+200B", `caf\xE9`, `caf\xE8`, "oneCR",
		"password", "</script><img src=x onerror=console.log(2)>")
	page.until(`["c", "hi"].every(text => [...document.querySelectorAll(".added .code")].some(e => e.textContent === text))`)
	page.sees(".heading", "Only in history")
	page.sees(".head", "<b id=name>")
	page.sees(".move", "3 lines moved to line 21", "3 lines moved from line 1")
	page.sees(".word", "amount")
	page.sees(".hljs-keyword", "var")
	page.sees("figcaption", "9 × 9", "7 × 7")
	page.until(`document.images.length === 2 && !document.querySelector("#name")`)
	page.click(".code button", "Show 3,003 more characters")
	page.sees(".code", "xend")
	page.click(".gap button", "14 unchanged lines")
	page.shows(".gap")

	page.press("s")
	page.sees(".split", "cost * count", "cost * amount")
	page.press(".")
	page.shows("#rows .head b", "secret")
	page.press("w")
	page.resize(360, 700)
	page.sees("#bar", "Approve")
	page.until(`!document.querySelector(".split") && document.body.scrollWidth === 360`)
}

func TestIntegrationReviewPageKeepsMarksAndText(t *testing.T) {
	w := onBranch(t, "seq 30 | sed 's/^/line /' | tee a >b", `sed -i 's/^line [56]$/& of a/' a; sed -i 's/^line 5$/& of b/' b`)
	page, server := newReviewTab(t, w.Env), serveReview(t, w.Folder)
	page.open(server.url)
	page.drag(numberOf("line 5 of a"), numberOf("line 6 of a"))
	page.write("Half a thought")
	page.press("Escape")
	page.goTo("line 5 of b")
	page.press("v")
	page.sees("#bar", "1 of 2")

	// A reload and a second tab work, though the address has been used. Another browser is not let in.
	page.open("")
	page.sees("textarea", "Half a thought")
	page.another().open(server.url)
	stranger := newReviewTab(t, w.Env)
	stranger.open(server.url)
	stranger.sees("#top", "This address has been used")
	stranger.open(serveReview(t, w.Folder).url)
	stranger.sees("textarea", "Half a thought")

	// The branch is rebased, and goes on.
	page.call("Page.bringToFront", "{}")
	w.Sh(`git switch -q main; sed -i '1i first' a b; git add -A; rein review approve; git commit -qm Other; git push -q
		git switch -q topic; git rebase -q main; echo last >>b; ` + commitAll + "More")
	page.sees("#banner", "moved on")
	page.press("u")
	page.shows("#rows .added .code", "line 5 of a", "line 6 of a", "last")
	page.click("textarea", "Half a thought")
	page.press("Ctrl+Enter")
	page.sees(".thread", "On lines 6–7")
	has(t, w.Sh("rein review comments"), "a:6-7", "Half a thought")

	// From the keyboard: a comment on a removed line, a reply, and a mark that a restart keeps.
	page.press("g", "n", "c")
	page.write("Why did this go?")
	page.press("Ctrl+Enter")
	page.sees(".thread", "On old line 6")
	page.press("N", "c")
	page.write("Never mind.")
	page.press("Ctrl+Enter")
	page.sees(".thread", "Never mind.")
	page.press("d")
	page.sees(".thread", "resolved")
	page.press("v")
	page.until(`performance.getEntriesByName(location.origin + "/api/mark").length`)
	page.open(serveReview(t, w.Folder).url)
	page.shows("#rows .added .code", "last")
}

func TestIntegrationReviewPageOfAnAgent(t *testing.T) {
	w := newWorkplace(t)
	page, server := newReviewTab(t, w.Env), serveReview(t, asAgent(w.Folder), "--wait")
	page.open(server.url)
	page.press("r")
	page.write("Not yet")
	page.click("dialog button", "Send to the agent")
	page.sees("#banner", "is sent")
	server.ends(1, "Not yet")

	server = serveReview(t, asAgent(w.Folder), "--wait")
	page.open(server.url)
	page.press("a")
	page.write("It's good")
	page.sees("dialog", "Claude Code opened this page", "-m")
	command, err := page.Eval(`document.querySelector("dialog .command code").textContent`)
	must(t, errors.Join(err, json.Unmarshal([]byte(command), &command)))
	w.Sh(command)
	page.sees("#banner", "Approved")
	server.ends(0, "It's good")
}

func TestIntegrationReviewPageDrawsOnlyWhatIsInSight(t *testing.T) {
	w := onBranch(t, "", `for n in $(seq 1000 1999); do seq 100 | sed "s/^/file $n line /" >$n.txt; done`)
	page := newReviewTab(t, w.Env)
	page.open(serveReview(t, w.Folder).url)
	page.goTo("file 1777 line 77")
	const isOnScreen = `(top => top > 0 && top < innerHeight)(%s?.getBoundingClientRect().top)`
	page.until(fmt.Sprintf(isOnScreen, element(".cursor", "file 1777 line 77")))
	page.sees("#pinned", "1777.txt")

	// An editor keeps the keyboard while it is scrolled far out of sight.
	page.press("c")
	page.until(`document.querySelector("#scroller").scrollTop = 1e9`)
	page.sees(".code", "file 1999 line 100")
	page.write("Still here")
	page.sees("textarea", "Still here")
	page.until(`document.querySelector("#rows").childElementCount < 150`)
}
