package client

// These are for the tests that need the descriptions, and so must stand outside the package.
type Group = group

const (
	BOM     = bom
	MaxSize = maxSize
)

// RequiredGroups returns what Add must write, by event.
func (c *Description) RequiredGroups() map[string]Group {
	groups := map[string]Group{}
	for _, h := range c.requiredHooks() {
		groups[h.event] = h.group
	}
	return groups
}
