// Empty does nothing. Its time is the cost of starting a Go program.
package main

func main() {}
