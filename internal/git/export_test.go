package git

var (
	NotedTree   = notedTree
	ParseCredit = parseCredit
)
