package api

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxPages = 200
	// These are the most items that the forges put on a page.
	pageSize      = 100
	giteaPageSize = 50
)

// walk reads a list's pages in turn, until the last or until visit wants no more. items finds a page's part of the list.
func walk[P, T any](ctx context.Context, c *client, path string, items func(P) []T, visit func([]T, reply) (more bool)) error {
	separator, size := "?", fmt.Sprint("per_page=", pageSize)
	if strings.Contains(path, "?") {
		separator = "&"
	}
	if c.kind == Gitea {
		size = fmt.Sprint("limit=", giteaPageSize)
	}
	seen := 0
	for number := 1; number <= maxPages; number++ {
		page, r, err := get[P](ctx, c, fmt.Sprintf("%s%s%s&page=%d", path, separator, size, number))
		if err != nil {
			return err
		}
		found := items(page)
		seen += len(found)
		if !visit(found, r) || !c.hasNextPage(r, number, len(found), seen) {
			return nil
		}
	}
	return c.tooLong()
}

func (c *client) tooLong() error {
	return c.unreachable(fmt.Sprintf("sent a list of over %d pages", maxPages), nil)
}

func (c *client) hasNextPage(r reply, number, onPage, seen int) bool {
	if strings.Contains(r.header.Get("Link"), `rel="next"`) || r.header.Get("X-Next-Page") != "" {
		return true
	}
	if c.kind != Gitea {
		return false
	}
	// Gitea counts items that it then hides, such as other people's unfinished reviews, so a short page may not be the last.
	total, _ := strconv.Atoi(r.header.Get("X-Total-Count"))
	mayHideMore := onPage > 0 || number*giteaPageSize < total
	return onPage >= giteaPageSize || (seen < total && mayHideMore)
}

// listIn reads the whole of a list whose pages are objects.
func listIn[P, T any](ctx context.Context, c *client, path string, items func(P) []T) (all []T, err error) {
	err = walk(ctx, c, path, items, func(page []T, _ reply) bool {
		all = append(all, page...)
		return true
	})
	return all, err
}

// list reads the whole of a list whose pages are arrays.
func list[T any](ctx context.Context, c *client, path string) ([]T, error) {
	return listIn(ctx, c, path, itself[T])
}

func itself[T any](page []T) []T { return page }

// A pullList is how one forge lists pull requests of its own form T.
type pullList[T interface{ pull() Pull }] struct {
	api  *client
	path string
	// order is the query that puts the latest update first, and open is the forge's word for that state.
	order, open string
	// lag is how much older than an event its pull request's Updated may be.
	lag time.Duration
}

func (l pullList[T]) pullPath(number int) string { return fmt.Sprint(l.path, "/", number) }

func (l pullList[T]) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := get[T](ctx, l.api, l.pullPath(number))
	return p.pull(), err
}

func (l pullList[T]) Open(ctx context.Context) (Listing, error) {
	for attempt := 1; ; attempt++ {
		listing, pages, err := l.read(ctx, l.open, time.Time{})
		if pages == 1 || attempt == maxAttempts || err != nil {
			return listing, err
		}
		// One that closes between two pages moves the rest up, and one of those is then on neither page.
		recent, err := l.UpdatedSince(ctx, listing.Settled)
		hasLeft := func(p Pull) bool {
			return p.State != Open && slices.ContainsFunc(listing.Pulls, func(listed Pull) bool { return listed.Number == p.Number })
		}
		if err != nil || !slices.ContainsFunc(recent.Pulls, hasLeft) {
			return listing, err
		}
	}
}

func (l pullList[T]) UpdatedSince(ctx context.Context, since time.Time) (Listing, error) {
	listing, _, err := l.read(ctx, "all", since)
	return listing, err
}

func (l pullList[T]) read(ctx context.Context, state string, since time.Time) (listing Listing, pages int, err error) {
	listed := map[int]bool{}
	err = walk(ctx, l.api, l.path+"?"+l.order+"&state="+state, itself[T], func(page []T, r reply) bool {
		pages++
		if pages == 1 {
			listing.Settled = l.settled(page, r)
		}
		for _, item := range page {
			p := item.pull()
			if p.Updated.Before(since) {
				return false
			}
			// An update between two pages moves the rest down, so one may come twice.
			if p.Number > 0 && !listed[p.Number] {
				listed[p.Number] = true
				listing.Pulls = append(listing.Pulls, p)
			}
		}
		return true
	})
	if err != nil {
		return Listing{}, pages, err
	}
	return listing, pages, nil
}

func (l pullList[T]) settled(firstPage []T, r reply) time.Time {
	now := r.began
	if now.IsZero() && len(firstPage) > 0 {
		now = firstPage[0].pull().Updated
	}
	if now.IsZero() {
		return now
	}
	return now.Add(-l.lag).Truncate(time.Second)
}
