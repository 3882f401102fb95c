package client

import (
	"slices"
	"strings"
)

const emptySettings = "{}\n"

// handlerDepth counts the levels of hooks.EVENT[i].hooks[j].
const handlerDepth = 5

// Add returns the settings with each of rein's hooks in them.
func (c *Description) Add(settings string) (string, error) { return c.add(settings, c.hooks()) }

func (c *Description) add(settings string, hooks []hook) (string, error) {
	if strings.Trim(strings.TrimPrefix(settings, bom), space) == "" {
		settings += emptySettings
	}
	for _, h := range hooks {
		d, err := parse(settings)
		if err != nil {
			return "", err
		}
		if _, _, ok := h.find(d); ok {
			continue
		}
		// An entry of rein's that was weakened gives way to a whole one.
		if !h.optional {
			if d, err = parse(c.strip(d, h.event)); err != nil {
				return "", err
			}
		}
		if settings, err = h.addTo(d); err != nil {
			return "", err
		}
	}
	return settings, nil
}

func (h hook) addTo(d document) (string, error) {
	events := d.root.get("hooks")
	groups := events.get(h.event)
	switch {
	case events == nil:
		return with(d, d.root, "hooks", map[string][]group{h.event: {h.group}})
	case events.Kind != '{':
		return "", d.errorAt(events.Start, `"hooks" must be an object`)
	case groups == nil:
		return with(d, events, h.event, []group{h.group})
	case groups.Kind != '[':
		return "", d.errorAt(groups.Start, `"`+h.event+`" must be a list`)
	default:
		return with(d, groups, "", h.group)
	}
}

// find returns the position of the hook's group, and of its handler there. Only
// the time limit is the user's to change.
func (h hook) find(d document) (i, j int, ok bool) {
	want := h.Hooks[0]
	for i, g := range d.root.get("hooks").list(h.event) {
		j := slices.IndexFunc(g.list("hooks"), func(n *Node) bool {
			return n.text("type") == want.Type && n.text("command") == want.Command && n.text("onFailure") == want.OnFailure &&
				n.get("if") == nil && n.get("async") == nil
		})
		if j >= 0 && g.text("matcher") == h.Matcher {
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
	d, err := parse(settings)
	if err != nil {
		return "", err
	}
	return c.strip(d, ""), nil
}

// strip removes rein's handlers of one event, or of all, and whatever held only them.
func (c *Description) strip(d document, event string) string {
	events := d.root.get("hooks")
	if events == nil {
		return d.text
	}
	drop := map[*Node]bool{}
	emptied := func(items []*Node) bool {
		return len(items) > 0 && !slices.ContainsFunc(items, func(n *Node) bool { return !drop[n] })
	}
	for _, groups := range events.Items {
		if event != "" && groups.Name != event {
			continue
		}
		for _, g := range groups.Items {
			for _, n := range g.list("hooks") {
				drop[n] = c.owns(n.text("command"))
			}
			drop[g] = emptied(g.list("hooks"))
		}
		drop[groups] = emptied(groups.Items)
	}
	drop[events] = emptied(events.Items)
	return d.text[:d.root.Start] + d.without(d.root, drop, handlerDepth) + d.text[d.root.End:]
}
