package builtin

import (
	"rein/agent/builtin/llm"
	"rein/agent/builtin/setup"
)

// Models are trained on these tools' and parameters' names: add only optional ones.
func offered(names []setup.ToolName) []llm.Tool {
	tools := []llm.Tool{}
	for _, name := range names {
		switch name {
		case setup.Bash:
			tools = append(tools, llm.Tool{Name: string(name), Schema: bashSchema,
				Description: "Run a command in one persistent bash, which keeps its folder and variables. There is no terminal, and stdin is empty. " +
					"Long output is cut in the middle, and saved to a file."})
		case setup.Editor:
			tools = append(tools, llm.Tool{Name: string(name), Schema: editorSchema,
				Description: "View a file or folder, create a new file, replace text that occurs exactly once, or insert lines."})
		}
	}
	return tools
}

const bashSchema = `{"type":"object","required":["command"],"properties":{"command":{"type":"string"},` +
	`"timeout":{"type":"number","description":"Seconds, for a slow command. At most 3600."},` +
	`"run_in_background":{"type":"boolean","description":"Return at once, with a log file. The job ends with the session."},` +
	`"detach":{"type":"boolean","description":"As run_in_background, but the job outlives the session."}}}`

const (
	pathProperty  = `"path":{"type":"string","description":"An absolute path."}`
	rangeProperty = `"view_range":{"type":"array","items":{"type":"integer"},"description":"For view: the first and last line, from 1; -1 is the end."}`
)

const editorSchema = `{"type":"object","required":["command","path"],"properties":{` +
	`"command":{"type":"string","enum":["view","create","str_replace","insert"]},` + pathProperty + `,` +
	`"file_text":{"type":"string","description":"For create."},"old_str":{"type":"string","description":"For str_replace."},` +
	`"new_str":{"type":"string","description":"For str_replace and insert."},` +
	`"insert_line":{"type":"integer","description":"For insert: the text goes after this line; 0 is the top."},` + rangeProperty + `}}`

const searchTool = "search"

// readingTools are a reviewer's.
func readingTools() []llm.Tool {
	return []llm.Tool{
		{Name: string(setup.Editor), Description: "View a file or a folder.",
			Schema: `{"type":"object","required":["command","path"],"properties":{"command":{"type":"string","enum":["view"]},` + pathProperty + `,` + rangeProperty + `}}`},
		{Name: searchTool, Description: "List the lines that match a regular expression, in a file or in all below a folder.",
			Schema: `{"type":"object","required":["pattern"],"properties":{"pattern":{"type":"string"},` + pathProperty + `}}`},
	}
}
