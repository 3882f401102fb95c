package session

// AfterTool takes the result of a tool that is neither the shell nor an edit, as JSON or
// plain text. It returns a notice once a browser shows a page that is for a person.
func (s Session) AfterTool(tool, input, result string) (notice string) {
	return ""
}
