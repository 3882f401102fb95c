package git

var NotedTree = notedTree
