package marks

import "encoding/json"

// Drafts are what the user has typed and not yet sent, by a key and in a form that the page chooses.
type Drafts map[string]json.RawMessage

// SetDraft stores a draft, or forgets one that is nil.
func (b Book) SetDraft(key string, draft *json.RawMessage) error {
	return b.edit(func(s stored) {
		if delete(s.Drafts, key); draft != nil {
			s.Drafts[key] = *draft
		}
	})
}
