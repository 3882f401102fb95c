package trail

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/notes"
	"rein/trail/files"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func viewsOf(t rapid.TB, dir files.Dir) map[string]string {
	views := map[string]string{}
	for _, folder := range []string{"inbox", "daily", "weekly", rolling} {
		names, err := dir.List(folder, "")
		must(t, err)
		for _, name := range names {
			views[folder+"/"+name], err = dir.ReadText(folder + "/" + name)
			must(t, err)
		}
	}
	return views
}

func TestRotationLosesAndDoublesNothing(t *testing.T) {
	for seed := range 25 {
		rapid.Custom(func(r *rapid.T) bool { rotationStory(t, r); return true }).Example(seed)
	}
}

func rotationStory(t *testing.T, r *rapid.T) {
	dir := files.Dir{Top: t.TempDir(), Name: "trail"}
	now := time.Date(2026, 12, 22, 23, 0, 0, 0, time.UTC)
	var entries []*notes.Entry
	want := map[string]int{}
	for step := range 30 {
		when := now.AddDate(0, 0, rapid.IntRange(-10, 2).Draw(r, "days"))
		switch rapid.IntRange(0, 5).Draw(r, "action") {
		case 0: // a new entry, and all the others read again
			word := fmt.Sprintf("[entry %d]", step)
			entries = append(entries, &notes.Entry{Record: notes.Record{Time: when, Text: &notes.Text{Topic: notes.Work, Title: word}}})
			want[word] = 1
			_, err := rotate(dir, now)
			must(t, err)
			must(t, show(dir, entries, now))
		case 1: // a person writes, perhaps the same words under the same name as before
			name := rapid.SampledFrom([]string{"inbox/", "daily/"}).Draw(r, "folder") +
				rapid.SampledFrom([]string{when.Format(time.DateOnly) + ".md", when.Format(time.DateOnly) + "_a b.txt", "Idée.MD"}).Draw(r, "name")
			old, err := dir.ReadText(name)
			must(t, err)
			must(t, dir.Cache(name, []byte(old+"[by hand]")))
			must(t, os.Chtimes(filepath.Join(dir.Top, dir.Path(name)), when, when))
			want["[by hand]"]++
		case 2:
			zone := time.FixedZone("", rapid.IntRange(-12, 14).Draw(r, "zone")*3600)
			now = now.Add(time.Duration(rapid.IntRange(-24, 120).Draw(r, "hours")) * time.Hour).In(zone)
		case 3: // killed before the text has arrived
			_, err := pickUp(dir, now)
			must(t, err)
		case 4: // killed after it has, with the source still there
			must(t, deliver(dir))
			_, err := pickUp(dir, now)
			must(t, err)
			before := viewsOf(t, dir)
			must(t, deliver(dir))
			for name, content := range before {
				if strings.HasPrefix(name, rolling) {
					must(t, dir.Cache(name, []byte(content)))
				}
			}
		case 5:
			_, err := rotate(dir, now)
			must(t, err)
		}
	}
	_, err := rotate(dir, now)
	must(t, err)
	var all string
	for _, content := range viewsOf(t, dir) {
		all += content
	}
	for word, n := range want {
		if got := strings.Count(all, word); got != n {
			t.Fatalf("%s is there %d times, want %d:\n%s", word, got, n, all)
		}
	}
	if moves, err := rotate(dir, now); len(moves) > 0 || err != nil {
		t.Fatalf("a second rotation gave %v, %v", moves, err)
	}
}

func TestWhereADayBelongs(t *testing.T) {
	// It is still 3 January in UTC.
	now := time.Date(2027, 1, 4, 0, 30, 0, 0, time.FixedZone("", 9*3600))
	for date, want := range map[string]string{
		"2027-01-05": "inbox/2027-01-05.md", "2027-01-04": "inbox/2027-01-04.md", "2027-01-03": "daily/2027-01-03.md",
		"2026-12-28": "daily/2026-12-28.md", "2026-12-27": "weekly/2026-W52.md", "2024-12-30": "weekly/2025-W01.md",
	} {
		dir := files.Dir{Top: t.TempDir(), Name: "trail"}
		must(t, dir.Cache("inbox/"+date+".md", []byte("\xff\xfeh\x00\r\x00i\x00\r\x00\n\x00")))
		_, err := rotate(dir, now)
		must(t, err)
		if views := viewsOf(t, dir); len(views) != 1 || !strings.HasSuffix(views[want], "h\ni\n") {
			t.Errorf("%s: got %q, want it in %s", date, views, want)
		}
	}
}
