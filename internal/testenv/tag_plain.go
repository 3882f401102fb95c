//go:build !integration

package testenv

// Integration says whether the tests were built with the tag integration.
const Integration = false
