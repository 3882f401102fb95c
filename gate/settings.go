package gate

import "rein/gate/policy"

// The settings and the people, which package policy describes.
type (
	Rules       = policy.Rules
	Stage       = policy.Stage
	Policy      = policy.Policy
	Profile     = policy.Profile
	Scope       = policy.Scope
	Branch      = policy.Branch
	Review      = policy.Review
	Sync        = policy.Sync
	Paths       = policy.Paths
	Pattern     = policy.Pattern
	Checks      = policy.Checks
	Commands    = policy.Commands
	Need        = policy.Need
	Slot        = policy.Slot
	Folder      = policy.Folder
	Duration    = policy.Duration
	Message     = policy.Message
	Guard       = policy.Guard
	GuardRule   = policy.GuardRule
	Action      = policy.Action
	Preset      = policy.Preset
	Tuning      = policy.Tuning
	Count       = policy.Count
	Team        = policy.Team
	Signer      = policy.Signer
	Member      = policy.Member
	ConfigError = policy.ConfigError
)

// Their files and values.
const (
	Dir         = policy.Dir
	PolicyFile  = policy.PolicyFile
	SignersFile = policy.SignersFile

	AtCommit = policy.AtCommit
	AtMerge  = policy.AtMerge

	Lean     = policy.Lean
	Standard = policy.Standard
	Strict   = policy.Strict

	SensitivePaths = policy.SensitivePaths
	Everything     = policy.Everything
	EachCommit     = policy.EachCommit

	Nobody   = policy.Nobody
	Agents   = policy.Agents
	Everyone = policy.Everyone

	Allow = policy.Allow
	Ask   = policy.Ask
	Deny  = policy.Deny
)

// The functions that read and make them.
var (
	DefaultPolicy = policy.DefaultPolicy
	ParsePolicy   = policy.ParsePolicy
	NewPaths      = policy.NewPaths
	NewTeam       = policy.NewTeam
	ParseTeam     = policy.ParseTeam
	ParseEmail    = policy.ParseEmail
	ParseLogin    = policy.ParseLogin
	ParseKey      = policy.ParseKey
)

// ParseRules reads the policy and the signers. With a *ConfigError it returns the
// defaults in place of what is broken.
func ParseRules(settings, signers []byte) (*Rules, error) {
	return policy.Parse(settings, signers, nil)
}

// JoinPrefix starts the name of a branch that asks to list a newcomer.
const JoinPrefix = "rein-join/"
