package risk

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The steps are made by reflection, so a field that has no letter fails here.
func TestAStepSurvivesItsLine(t *testing.T) {
	awkward := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"a\tb", "a\n@1\twb", `"a"`, "\xff", " a ", "\r"}))
	var fill func(t *rapid.T, v reflect.Value)
	fill = func(t *rapid.T, v reflect.Value) {
		switch kind := v.Kind(); {
		case v.Type() == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(time.Unix(0, rapid.Int64().Draw(t, "time"))))
		case kind == reflect.Struct:
			for i := range v.NumField() {
				if v.Type().Field(i).Name != "AtRisk" { // which is not remembered
					fill(t, v.Field(i))
				}
			}
		case kind == reflect.Slice:
			for i := range rapid.IntRange(1, 3).Draw(t, "length") {
				v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
				fill(t, v.Index(i))
			}
		case kind == reflect.String:
			v.SetString(awkward.Draw(t, "text"))
		case kind == reflect.Bool:
			v.SetBool(rapid.Bool().Draw(t, "flag"))
		default:
			v.SetInt(int64(rapid.Int().Draw(t, "number")))
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		want := &Step{}
		fill(t, reflect.ValueOf(want).Elem())
		if got := parse(string(want.line())); len(got) != 1 || !reflect.DeepEqual(got[0], want) {
			t.Fatalf("%q became %#v", want.line(), got)
		}
	})
}

func FuzzParseLine(f *testing.F) {
	f.Add("@1\twa\tw\"a\\tb\"\tR\tL20\tx2 a b\n")
	f.Add("@1\t\n")
	f.Fuzz(func(t *testing.T, line string) {
		s := parseLine(line)
		if s == nil || s.IsZero() {
			return
		}
		if again := parseLine(string(s.line())); !reflect.DeepEqual(s, again) {
			t.Errorf("%#v became %#v", s, again)
		}
	})
}
