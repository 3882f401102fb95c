// Package all lists the coding clients that rein knows.
package all

import (
	"slices"

	"rein/agent/client"
	"rein/agent/client/aider"
	"rein/agent/client/amp"
	"rein/agent/client/claude"
	"rein/agent/client/cline"
	"rein/agent/client/codex"
	"rein/agent/client/copilot"
	"rein/agent/client/cursor"
	"rein/agent/client/droid"
	"rein/agent/client/gemini"
	"rein/agent/client/goose"
	"rein/agent/client/kiro"
	"rein/agent/client/openclaw"
	"rein/agent/client/opencode"
	"rein/agent/client/pi"
	"rein/agent/client/vscode"
)

// To add a client, describe it in a folder of agent/client, add its line here, and run: go generate ./...
var clients = []*client.Description{
	&aider.Description,
	&amp.Description,
	&claude.Description,
	&cline.Description,
	&codex.Description,
	&copilot.Description,
	&cursor.Description,
	&droid.Description,
	&gemini.Description,
	&goose.Description,
	&kiro.Description,
	&openclaw.Description,
	&opencode.Description,
	&pi.Description,
	&vscode.Description,
}

//go:generate go test . -run TestKnownTable -update

// Find returns nil for an id that is no client's.
func Find(id string) *client.Description {
	if i := slices.IndexFunc(clients, func(c *client.Description) bool { return c.ID == id }); i >= 0 {
		return clients[i]
	}
	return nil
}

// Sender returns the client that sent an event to a client's hook. That is another one where it borrows those hooks.
func Sender(hooked *client.Description, event []byte) *client.Description {
	for _, c := range clients {
		if c.Borrows != nil && c.Borrows.From == hooked.ID && c.Borrows.Sent(event) {
			return c
		}
	}
	return hooked
}

// WithEvents returns the clients that rein hook answers.
func WithEvents() []*client.Description {
	return having(func(c *client.Description) bool { return c.Events != nil })
}

// WithHooks returns the clients that rein init connects.
func WithHooks() []*client.Description {
	return having(func(c *client.Description) bool { return c.Hooks != nil })
}

// Headless returns the clients that can be a reviewer or a worker.
func Headless() []*client.Description {
	return having(func(c *client.Description) bool { return c.Headless != nil })
}

// WithTranscripts returns the clients whose tokens can be counted.
func WithTranscripts() []*client.Description {
	return having(func(c *client.Description) bool { return c.Transcripts != nil })
}

// WithSandbox returns the clients that run an agent's commands in one.
func WithSandbox() []*client.Description {
	return having(func(c *client.Description) bool { return c.Sandbox != nil })
}

// WithAudit returns the clients whose settings rein guard scan reads.
func WithAudit() []*client.Description {
	return having(func(c *client.Description) bool { return c.Audit != nil })
}

func having(part func(*client.Description) bool) []*client.Description {
	return slices.DeleteFunc(slices.Clone(clients), func(c *client.Description) bool { return !part(c) })
}

// IDs returns the clients' ids.
func IDs(list []*client.Description) (ids []string) {
	for _, c := range list {
		ids = append(ids, c.ID)
	}
	return ids
}

// Titles returns the clients' names for people.
func Titles(list []*client.Description) (titles []string) {
	for _, c := range list {
		titles = append(titles, c.Title)
	}
	return titles
}
