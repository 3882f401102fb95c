package config

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes is more than a file within CheckYAML's limit can hold without aliases.
const maxNodes = 1 << 19

// DecodeYAML decodes another tool's file, if it keeps to the limits.
func DecodeYAML[T any](file, text string) (value T, fault *Error) {
	if fault := CheckYAML(file, text); fault != nil {
		return value, fault
	}
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err == nil && growsTooLarge(&document) {
		return value, &Error{file, 0, "an alias refers to itself, or the aliases repeat too much"}
	}
	if err == nil {
		err = document.Decode(&value)
	}
	if bad, ok := errors.AsType[*yaml.TypeError](err); ok {
		return value, ErrorAtLine(file, bad.Errors[0])
	}
	if err != nil {
		return value, ErrorAtLine(file, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return value, nil
}

// growsTooLarge follows every alias. The library's own check starts afresh in each
// UnmarshalYAML method, and so never ends on a type that has one and contains itself.
func growsTooLarge(document *yaml.Node) bool {
	nodes := []*yaml.Node{document}
	for i := 0; i < len(nodes) && len(nodes) <= maxNodes; i++ {
		nodes = append(nodes, nodes[i].Content...)
		if nodes[i].Alias != nil {
			nodes = append(nodes, nodes[i].Alias)
		}
	}
	return len(nodes) > maxNodes
}

// Scalars returns every key and value under a node that DecodeYAML has accepted.
func Scalars(node *yaml.Node) (values []string) {
	if node.Alias != nil {
		return Scalars(node.Alias)
	}
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	for _, child := range node.Content {
		values = append(values, Scalars(child)...)
	}
	return values
}

// ErrorAtLine takes a parser's message, which may start with "line N".
func ErrorAtLine(file, message string) *Error {
	var line int
	_, _ = fmt.Sscanf(message, "line %d", &line)
	return &Error{file, line, strings.TrimLeft(strings.TrimPrefix(message, fmt.Sprint("line ", line)), ": ")}
}
