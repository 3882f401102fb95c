package ship

import (
	"os"
	"slices"
	"strings"
	"time"
)

// gist is a failure without what differs from run to run: times, ids and temporary paths.
func gist(failure string) string {
	words := strings.FieldsFunc(failure, func(r rune) bool { return strings.ContainsRune(" \t\n()[],'\"=", r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		bare := strings.TrimRight(strings.TrimPrefix(word, "0x"), ".:")
		_, notTime := time.ParseDuration(bare)
		isHex := strings.Trim(bare, "0123456789abcdef-") == ""
		isID := isHex && len(bare) >= 7 && (len(bare) >= 10 || strings.Trim(bare, "0123456789") != "")
		isClock := strings.Trim(bare, "0123456789.:-/TZ+") == "" && strings.ContainsAny(bare, ".:/")
		isDuration := notTime == nil && bare != "0"
		return isDuration || isID || isClock || strings.Contains(word, "/tmp") || strings.Contains(word, os.TempDir())
	}), " ")
}
