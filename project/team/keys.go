package team

import (
	"strings"

	"rein/gate"
	"rein/internal/config"
)

// ParseKeys reads public keys as people paste or save them, and refuses a private one.
// The source names the data in an error.
func ParseKeys(source string, data []byte) ([]gate.Signer, error) {
	content, err := config.Text(source, data)
	if err != nil {
		return nil, err
	}
	if strings.Contains(content, "PRIVATE KEY") || strings.Contains(content, "PuTTY-User-Key-File") {
		return nil, gate.UsageError("that is a private key, which its owner must keep secret; ask them for the output of: rein trust key")
	}
	// A shell joins the two lines of a key pair that is passed without quotes.
	var keys []gate.Signer
	for line := range strings.Lines(strings.ReplaceAll(content, " namespaces=", "\nnamespaces=")) {
		line = strings.TrimSpace(line)
		looksLikeKey := strings.Contains(line, "AAAA") || strings.HasPrefix(line, "namespaces=")
		if strings.HasPrefix(line, "#") || !looksLikeKey {
			continue
		}
		key, err := gate.ParseKey(line)
		if err != nil {
			return nil, gate.Usagef("%s: %v", source, err)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, gate.UsageError("KEY is neither an SSH public key nor a file that holds one; its owner prints it with: rein trust key")
	}
	return keys, nil
}
