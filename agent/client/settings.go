package client

import (
	"path/filepath"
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
	settings, err := c.Hooks.withVersion(settings)
	if err != nil {
		return "", err
	}
	for _, h := range hooks {
		root, err := c.Hooks.parse(settings)
		if err != nil {
			return "", err
		}
		if _, _, ok := h.find(root); ok {
			continue
		}
		// An entry of rein's that was weakened gives way to a whole one.
		if !h.optional {
			if root, err = c.Hooks.parse(c.strip(root, h.event)); err != nil {
				return "", err
			}
		}
		if settings, err = h.addTo(root); err != nil {
			return "", err
		}
	}
	return settings, nil
}

func (h *Hooks) parse(settings string) (*document.Value, error) {
	if h.Format != nil {
		return h.Format(settings)
	}
	return document.JSON(settings)
}

// withVersion gives a flat file the version without which a client may load none of it.
func (h *Hooks) withVersion(settings string) (string, error) {
	if !h.IsFlat {
		return settings, nil
	}
	root, err := h.parse(settings)
	if err != nil || root.Member("version") != nil {
		return settings, err
	}
	return document.With(root, "version", 1)
}

func (h hook) addTo(root *document.Value) (string, error) {
	if h.isFlat {
		return addItem(root, h.event, h.Hooks[0])
	}
	return addItem(root, h.event, h.group)
}

func addItem[T group | handler](root *document.Value, event string, item T) (string, error) {
	events := root.Member("hooks")
	items := events.Member(event)
	switch {
	case events == nil:
		return document.With(root, "hooks", map[string][]T{event: {item}})
	case events.Kind != document.Object:
		return "", events.Fault(`"hooks" must be an object`)
	case items == nil:
		return document.With(events, event, []T{item})
	case items.Kind != document.List:
		return "", items.Fault(`"` + event + `" must be a list`)
	default:
		return document.With(items, "", item)
	}
}

// find returns the position of the hook's group, and of its handler there. In a flat file each
// handler is its own group. Only the time limit is the user's to change.
func (h hook) find(root *document.Value) (i, j int, ok bool) {
	for i, g := range root.Member("hooks").ListAt(h.event) {
		handlers := g.ListAt("hooks")
		if h.isFlat {
			handlers = []*document.Value{g}
		}
		if j := slices.IndexFunc(handlers, h.Hooks[0].is); j >= 0 && g.StringAt("matcher") == h.Matcher {
			return i, j, true
		}
	}
	return 0, 0, false
}

func (h handler) is(written *document.Value) bool {
	// These would make it run less often, run beside the call, or run something else.
	if len(written.Find("if async bash exec")) > 0 {
		return false
	}
	return written.StringAt("type") == h.Type && written.StringAt("command") == h.Command && written.StringAt("onFailure") == h.OnFailure
}

// HasHook reports whether a project's settings have rein's hook for a kind of event.
func (c *Description) HasHook(top string, kind Kind) bool {
	settings, _ := ReadSettings(filepath.Join(top, c.Hooks.File))
	root, err := c.Hooks.parse(settings)
	if err != nil {
		return false
	}
	for i, h := range c.hooks() {
		if _, _, ok := h.find(root); ok && c.Hooks.Entries[i].Kind == kind {
			return true
		}
	}
	return false
}

// Remove returns the settings without rein's hooks.
func (c *Description) Remove(settings string) (string, error) {
	if !strings.Contains(settings, "rein hook ") {
		return settings, nil
	}
	root, err := c.Hooks.parse(settings)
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
			drop[g] = emptied(g.ListAt("hooks")) || (c.Hooks.IsFlat && c.owns(g.StringAt("command")))
		}
		drop[groups] = emptied(groups.Items)
	}
	drop[events] = emptied(events.Items)
	if version := root.Member("version"); c.Hooks.IsFlat && event == "" && version != nil {
		drop[version] = drop[events] && len(root.Items) == 2
	}
	return root.Document.Without(drop)
}
