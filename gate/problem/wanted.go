package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rein/internal/text"
)

// A Wanted is an owner rule that a change has yet to meet.
type Wanted struct {
	Rule   string `json:"rule"`   // its paths, as written
	Source string `json:"source"` // the file that holds it
	Have   int    `json:"have"`
	Needs  int    `json:"needs"`
	// Waiting holds the owners whose approval would help, and Colleagues how many more approvals may be anyone's.
	Waiting    []string `json:"waiting_for,omitempty"`
	Colleagues int      `json:"any_colleagues,omitempty"`
	// Unsigned is an owner who is named as the author, and has yet to sign for the change.
	Unsigned string `json:"unsigned,omitempty"`
	// Unknown holds the owners that no listed person answers to.
	Unknown []string `json:"unknown,omitempty"`
	// Elsewhere says where an unknown owner is named, if that is not in Source.
	Elsewhere map[string]string `json:"unknown_named_in,omitempty"`
}

func (w Wanted) String() string {
	parts := []string{fmt.Sprintf("%d of %d", w.Have, w.Needs)}
	if who := w.awaited(); who != "" {
		parts = append(parts, "waiting for "+who)
	}
	if w.Unsigned != "" {
		parts = append(parts, w.Unsigned+" is named as the author, and must sign for it with an approval too")
	}
	if len(w.Unknown) > 0 {
		parts = append(parts, "no listed person answers to "+w.unknownByPlace())
	}
	return strings.Join(parts, "; ")
}

func (w Wanted) unknownByPlace() string {
	var places []string
	names := map[string][]string{}
	for _, name := range w.Unknown {
		place := cmp.Or(w.Elsewhere[name], w.Source)
		if names[place] == nil {
			places = append(places, place)
		}
		names[place] = append(names[place], name)
	}
	for i, place := range places {
		places[i] = text.Some(names[place], 5) + " (" + place + ")"
	}
	return strings.Join(places, " or ")
}

func (w Wanted) awaited() string {
	const most = 6
	owners := w.Needs - w.Have - w.Colleagues
	switch {
	case len(w.Waiting) > owners && owners == 1 && len(w.Waiting) <= most:
		return text.Either(w.Waiting)
	case len(w.Waiting) > owners && owners > 0:
		return fmt.Sprint(owners, " of ", text.Some(w.Waiting, most))
	}
	all := slices.Clone(w.Waiting)
	switch {
	case w.Colleagues == 1 && w.Needs == 1:
		all = append(all, "any colleague")
	case w.Colleagues == 1:
		all = append(all, "one other colleague")
	case w.Colleagues > 1:
		all = append(all, fmt.Sprint(w.Colleagues, " colleagues"))
	}
	return strings.Join(all, " and ")
}
