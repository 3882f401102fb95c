package cli

import (
	"cmp"
	"encoding"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"rein/agent/builtin/setup"
	"rein/gate"
	"rein/project/identity"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

const (
	referenceFile = "../../docs/reference.md"
	regenerate    = "go test ./cmd/cli -run TestReference -update"
)

func TestReference(t *testing.T) {
	r := &reference{t: t}
	r.printf("# Reference\n\nEvery [command](#commands), every setting of [a project](#project-settings), and [your own](#user-settings).\n")
	r.printf("This page is made from the code by `%s`.\n\n## Commands\n", regenerate)
	for _, n := range new(session).commands().all() {
		r.command(n)
	}
	r.printf("\n## Project settings\n\nThese go in `%s`. [Settings](settings.md) explains them.\n", gate.PolicyFile)
	agent, err := setup.Layers{}.Config()
	if err != nil {
		t.Fatal(err)
	}
	policy := func(profile gate.Profile) reflect.Value {
		p := gate.DefaultPolicy(profile)
		p.Agent.Tuning = agent.Tuning
		return reflect.ValueOf(p)
	}
	r.settings(policy(gate.Standard), policy(gate.Lean), policy(gate.Strict))
	r.printf("\n## User settings\n\nThese go in `rein/config.toml` in your config folder: `~/.config` on Linux, `~/Library/Application Support` on macOS.\n")
	defaults, err := identity.ReadSettingsFile(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defaults.Agent = agent.BuiltIn
	r.settings(reflect.ValueOf(defaults))

	if *update && !t.Failed() {
		if err := os.WriteFile(referenceFile, []byte(r.page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(referenceFile); strings.ReplaceAll(string(stored), "\r\n", "\n") != r.page.String() {
		t.Errorf("docs/reference.md is stale; run: %s", regenerate)
	}
}

type reference struct {
	t    *testing.T
	page strings.Builder
}

func (r *reference) printf(format string, args ...any) { fmt.Fprintf(&r.page, format, args...) }

func (r *reference) command(n node) {
	r.printf("\n### %s\n\n```text\n%s```\n", n.path, n.manual())
}

// settings writes the table for a file. After the file's defaults come those of the lean
// and the strict profile, if it has profiles.
func (r *reference) settings(defaults ...reflect.Value) {
	r.printf("\n| setting | type | default | meaning |\n|---|---|---|---|\n")
	r.section("", defaults)
}

func (r *reference) section(prefix string, sections []reflect.Value) {
	owner := sections[0].Type()
	for field := range owner.Fields() {
		var values []reflect.Value
		for _, s := range sections {
			values = append(values, s.FieldByIndex(field.Index))
		}
		switch key := prefix + field.Tag.Get("toml"); {
		case field.Anonymous:
			r.section(prefix, values)
		case key == prefix, field.Type.Name() == "usersOwn": // the second is there only to be refused
		case isSection(field.Type):
			r.section(key+".", values)
		default:
			r.setting(key, r.comment(owner, field.Name), values)
			if field.Type.Kind() == reflect.Slice && isSection(field.Type.Elem()) {
				r.section(key+"[].", []reflect.Value{reflect.Zero(field.Type.Elem())})
			}
		}
	}
}

// setting writes a row. A comment ends in "(default: …)" where a zero value is replaced later.
func (r *reference) setting(key, comment string, values []reflect.Value) {
	meaning, stated, _ := strings.Cut(comment, " (default: ")
	if meaning == "" {
		r.t.Errorf("the setting %s has no meaning; put a comment at the end of its field's line", key)
	}
	initial := literal(values[0])
	if initial != "" && stated != "" {
		r.t.Errorf("the comment on %s states a default, and the code has one", key)
	}
	initial = cmp.Or(code(initial), strings.TrimSuffix(stated, ")"), "none")
	for i, v := range values[1:] {
		if key != "profile" && literal(v) != literal(values[0]) {
			initial += fmt.Sprintf("; %s: %s", []gate.Profile{gate.Lean, gate.Strict}[i], code(literal(v)))
		}
	}
	r.printf("| `%s` | %s | %s | %s |\n", key, typeName(values[0].Type()), initial, meaning)
}

// comment returns the one at the end of a field's line.
func (r *reference) comment(owner reflect.Type, name string) (comment string) {
	files, _ := filepath.Glob(filepath.Join("../..", strings.TrimPrefix(owner.PkgPath(), "rein/"), "*.go"))
	for _, path := range files {
		source, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(source), "type "+owner.Name()+" struct") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ParseComments)
		if err != nil {
			r.t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				return false
			case *ast.TypeSpec:
				return n.Name.Name == owner.Name()
			case *ast.Field:
				if len(n.Names) > 0 && n.Names[0].Name == name {
					comment = strings.TrimSpace(n.Comment.Text())
				}
			}
			return true
		})
	}
	return comment
}

func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func typeName(t reflect.Type) string {
	// A type with fixed choices lists them when it refuses another.
	if value, ok := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(t)); ok {
		if _, choices, ok := strings.Cut(fmt.Sprint(value.UnmarshalText([]byte("?"))), "one of "); ok {
			return "`" + strings.ReplaceAll(choices, ", ", "`, `") + "`"
		}
	}
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[gate.Duration]():
		return "duration"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case t.Kind() == reflect.Slice:
		return "list of " + typeName(t.Elem())
	case t.Kind() == reflect.Map:
		return "table of " + typeName(t.Elem())
	case isSection(t):
		return "sections"
	}
	return "text"
}

// literal writes a default in TOML, or "" where there is none.
func literal(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Bool:
		return fmt.Sprint(v)
	case v.IsZero():
		return ""
	case v.Type() == reflect.TypeFor[gate.Duration]():
		return fmt.Sprintf("%q", strings.Replace(time.Duration(v.Int()).String(), "m0s", "m", 1))
	case v.CanInt(), v.CanUint():
		return fmt.Sprint(v)
	case v.Kind() == reflect.Slice:
		var items []string
		for _, item := range v.Seq2() {
			items = append(items, literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprintf("%q", v)
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
