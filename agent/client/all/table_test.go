package all

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite internal/known/table.go")

const tableFile = "../../../internal/known/table.go"

// The layers below agent cannot import the descriptions, so they get a table that is made from them.
func TestKnownTable(t *testing.T) {
	var source strings.Builder
	source.WriteString("// Code generated from the descriptions in agent/client by go generate. DO NOT EDIT.\n\npackage known\n\n")
	source.WriteString("// Clients are in the order of agent/client/all.\nvar Clients = []Client{\n")
	for _, c := range clients {
		if c.IsHeadless != (c.Headless != nil) {
			t.Errorf("%s: IsHeadless must say whether Headless is set", c.ID)
		}
		writeStruct(&source, reflect.ValueOf(c.Client))
	}
	want, err := format.Source([]byte(source.String() + "}\n"))
	if err == nil && *update {
		err = os.WriteFile(tableFile, want, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(tableFile); string(got) != string(want) {
		t.Error("internal/known/table.go is stale; run: go generate ./...")
	}
}

func writeStruct(source *strings.Builder, v reflect.Value) {
	source.WriteString("{\n")
	for i := range v.NumField() {
		switch name, field := v.Type().Field(i).Name, v.Field(i); {
		case field.IsZero():
		case field.Kind() == reflect.Slice && field.Type().Elem().Kind() == reflect.Struct:
			fmt.Fprintf(source, "%s: []%s{\n", name, field.Type().Elem().Name())
			for n := range field.Len() {
				writeStruct(source, field.Index(n))
			}
			source.WriteString("},\n")
		case field.Kind() == reflect.Struct:
			fmt.Fprintf(source, "%s: %s", name, field.Type().Name())
			writeStruct(source, field)
		default:
			fmt.Fprintf(source, "%s: %#v,\n", name, field.Interface())
		}
	}
	source.WriteString("},\n")
}
