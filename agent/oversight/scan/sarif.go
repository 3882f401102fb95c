package scan

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"rein/gate/guard"
)

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version,omitempty"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string           `json:"ruleId"`
		Level     string           `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// WriteSARIF writes the findings as SARIF 2.1.0. A project's files are relative to its top.
func (r *Report) WriteSARIF(w io.Writer, version string) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "rein", version
	for _, c := range Checks() {
		driver.Rules = append(driver.Rules, sarifRule{string(c.ID), sarifText{c.Summary}})
	}
	// Brackets would make a link of a setting's name.
	plain := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	for _, f := range r.Findings {
		message := sarifText{plain.Replace(f.Message + ". To do: " + f.Remedy)}
		result := sarifResult{RuleID: string(f.Check), Level: "error", Message: message}
		if f.Severity == guard.Medium {
			result.Level = "warning"
		}
		uri := url.URL{Path: f.File}
		if rest, ok := strings.CutPrefix(f.File, "~/"); ok {
			uri.Path = filepath.Join(r.scope.Home, rest)
		}
		if isUsers(f.File) {
			uri.Scheme = "file"
		}
		at := &result.Locations[0].Physical
		at.Artifact.URI, at.Region.StartLine = uri.String(), f.Line
		run.Results = append(run.Results, result)
	}
	return json.NewEncoder(w).Encode(sarifLog{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", []sarifRun{run}})
}
