package pulls

import "testing"

func TestParseName(t *testing.T) {
	for typed, want := range map[string]Name{
		"7": {7, ""}, "#7": {7, ""}, "!7": {7, ""}, "7\r\n \t": {7, ""}, "7@4BE1C07": {7, "4be1c07"},
		"": {}, "0": {}, "-7": {}, "7@": {}, "7@main": {}, "7@4be1": {}, "7*": {}, "99999999999999999999": {},
	} {
		if got, err := ParseName(typed); got != want || (err != nil) != (want == Name{}) {
			t.Errorf("%q gives %v and %v, want %v", typed, got, err, want)
		}
	}
}

func FuzzANameReadsBack(f *testing.F) {
	f.Add("#7@4be1c07")
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := ParseName(typed)
		if again, ok := NameIn(name.String()); ok != (err == nil) || again != name {
			t.Errorf("%q is %v, which reads back as %v", typed, name, again)
		}
	})
}
