package githooks

import "rein/internal/text"

// EditedWarning is what to say of the hooks that Edited returns.
func EditedWarning(names []Name) string {
	return "lines were added to " + text.Join(names) + " where they may skip rein, or never run"
}
