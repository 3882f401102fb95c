package ledger

// Redacted returns a text as the log would show it.
func Redacted(s string) string { return redact(s) }

// SecretsIn returns the parts of a text that the log would hide. It errs towards too many.
func SecretsIn(s string) (found []string) {
	if redact(s) == s {
		return nil
	}
	for _, secret := range secrets() {
		for _, m := range secret.FindAllStringSubmatch(s, -1) {
			found = append(found, m[1])
		}
	}
	return found
}
