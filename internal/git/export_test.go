package git

var (
	NotedTree   = notedTree
	ParseCredit = parseCredit
)

var ParseFileDiffs = parseFileDiffs
