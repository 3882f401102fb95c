package client

import (
	"slices"
	"strings"

	"rein/internal/document"
)

const emptySettings = "{}\n"

const bom = "\ufeff"

// Add returns the settings with each of rein's hooks in them.
func (c *Description) Add(settings string) (string, error) { return c.add(settings, c.hooks()) }

func (c *Description) add(settings string, hooks []hook) (string, error) {
	if strings.Trim(strings.TrimPrefix(settings, bom), " \t\r\n") == "" {
		settings += emptySettings
	}
	for _, h := range hooks {
		root, err := document.JSON(settings)
		if err != nil {
			return "", err
		}
		if _, _, ok := h.find(root); ok {
			continue
		}
		// An entry of rein's that was weakened gives way to a whole one.
		if !h.optional {
			if root, err = document.JSON(c.strip(root, h.event)); err != nil {
				return "", err
			}
		}
		if settings, err = h.addTo(root); err != nil {
			return "", err
		}
	}
	return settings, nil
}

func (h hook) addTo(root *document.Value) (string, error) {
	events := root.Member("hooks")
	groups := events.Member(h.event)
	switch {
	case events == nil:
		return document.With(root, "hooks", map[string][]group{h.event: {h.group}})
	case events.Kind != document.Object:
		return "", events.Fault(`"hooks" must be an object`)
	case groups == nil:
		return document.With(events, h.event, []group{h.group})
	case groups.Kind != document.List:
		return "", groups.Fault(`"` + h.event + `" must be a list`)
	default:
		return document.With(groups, "", h.group)
	}
}

// find returns the position of the hook's group, and of its handler there. Only
// the time limit is the user's to change.
func (h hook) find(root *document.Value) (i, j int, ok bool) {
	want := h.Hooks[0]
	for i, g := range root.Member("hooks").ListAt(h.event) {
		j := slices.IndexFunc(g.ListAt("hooks"), func(n *document.Value) bool {
			return n.StringAt("type") == want.Type && n.StringAt("command") == want.Command && n.StringAt("onFailure") == want.OnFailure &&
				n.Member("if") == nil && n.Member("async") == nil
		})
		if j >= 0 && g.StringAt("matcher") == h.Matcher {
			return i, j, true
		}
	}
	return 0, 0, false
}

// Remove returns the settings without rein's hooks.
func (c *Description) Remove(settings string) (string, error) {
	if !strings.Contains(settings, "rein hook ") {
		return settings, nil
	}
	root, err := document.JSON(settings)
	if err != nil {
		return "", err
	}
	return c.strip(root, ""), nil
}

// strip removes rein's handlers of one event, or of all, and whatever held only them.
func (c *Description) strip(root *document.Value, event string) string {
	events := root.Member("hooks")
	if events == nil {
		return root.Document.Text
	}
	drop := map[*document.Value]bool{}
	emptied := func(items []*document.Value) bool {
		return len(items) > 0 && !slices.ContainsFunc(items, func(n *document.Value) bool { return !drop[n] })
	}
	for _, groups := range events.Items {
		if event != "" && groups.Name != event {
			continue
		}
		for _, g := range groups.Items {
			for _, n := range g.ListAt("hooks") {
				drop[n] = c.owns(n.StringAt("command"))
			}
			drop[g] = emptied(g.ListAt("hooks"))
		}
		drop[groups] = emptied(groups.Items)
	}
	drop[events] = emptied(events.Items)
	return root.Document.Without(drop)
}
