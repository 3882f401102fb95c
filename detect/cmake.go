package detect

import (
	"slices"
	"strings"
)

// cmakeTestSwitches turns on the options that a project hides its tests behind, such as SHOP_BUILD_TESTS.
func cmakeTestSwitches(t *tree, dir string) (flags string) {
	for _, file := range slices.Concat(t.glob(dir, "CMakeLists.txt"), t.glob(dir, "cmake/*.cmake"), t.glob(dir, "*/CMakeLists.txt")) {
		data, _ := t.Read(file)
		words := strings.FieldsFunc(string(data), func(r rune) bool { return strings.ContainsRune(" \t\r\n()\ufeff", r) })
		for i := 1; i < len(words); i++ {
			command, flag := strings.ToLower(words[i-1]), " -D"+words[i]+"=ON"
			declares := strings.HasSuffix(command, "option") || (command == "if" && folder(file) == dir)
			if declares && isTestSwitch(words[i]) && quote(words[i]) == words[i] && !strings.Contains(flags, flag) {
				flags += flag
			}
		}
	}
	return flags
}

// isTestSwitch is false for a special kind of test, as in SHOP_CUDA_TESTS, and for SHOP_DISABLE_TESTS.
func isTestSwitch(name string) bool {
	name = strings.ToLower(name)
	for _, ending := range []string{"tests", "testing", "test"} {
		rest, ok := strings.CutSuffix(name, ending)
		if !ok {
			continue
		}
		words := strings.FieldsFunc(strings.TrimSuffix(strings.TrimSuffix(rest, "_"), "unit"), func(r rune) bool { return r == '_' })
		if slices.ContainsFunc(words, func(word string) bool { return oneOf("no disable skip without install", word) }) {
			return false
		}
		if len(words) > 0 && oneOf("build enable with", words[len(words)-1]) {
			return true
		}
		return len(words) == 1 && strings.HasSuffix(rest, "_")
	}
	return false
}
