package gate

import (
	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/problem"
	"rein/gate/review"
	"rein/gate/verify"
)

// The answers, which packages explain and problem describe.
type (
	ID            = verify.ID
	Verdict       = explain.Verdict
	Finding       = explain.Finding
	Reviewer      = explain.Reviewer
	Override      = explain.Override
	Unmet         = explain.Unmet
	State         = verify.State
	Problem       = problem.Problem
	Code          = problem.Code
	Detail        = problem.Detail
	Wanted        = problem.Wanted
	Fix           = problem.Fix
	Refusal       = problem.Refusal
	UsageError    = problem.UsageError
	RevisionError = history.RevisionError
)

// The states of a commit.
const (
	Approved   = verify.Approved
	Carried    = verify.Carried
	InRange    = verify.InRange
	Late       = verify.Late
	ByBot      = verify.ByBot
	Overridden = verify.Overridden
	Merged     = verify.Merged
	Exempt     = verify.Exempt
	Rejected   = verify.Rejected
	Unreviewed = verify.Unreviewed
)

// The reasons for a "no", and then those for "cannot tell".
const (
	ReviewMissing        = problem.ReviewMissing
	ReviewStale          = problem.ReviewStale
	ReviewRejected       = problem.ReviewRejected
	ReviewUnlisted       = problem.ReviewUnlisted
	ReviewNeedsPerson    = problem.ReviewNeedsPerson
	ReviewNeedsColleague = problem.ReviewNeedsColleague
	ReviewNeedsSecond    = problem.ReviewNeedsSecond
	ReviewNeedsOwner     = problem.ReviewNeedsOwner
	ReviewWithdrawn      = problem.ReviewWithdrawn
	ReviewNeedsKey       = problem.ReviewNeedsKey
	ReviewUsedUp         = problem.ReviewUsedUp
	ReviewOtherBranch    = problem.ReviewOtherBranch
	RecordDamaged        = problem.RecordDamaged
	RecordsDropped       = problem.RecordsDropped
	BranchRewound        = problem.BranchRewound
	BranchDeleted        = problem.BranchDeleted
	ChecksMissing        = problem.ChecksMissing
	ChecksFailed         = problem.ChecksFailed
	TestsWeakened        = problem.TestsWeakened
	AgentSession         = problem.AgentSession

	CloneShallow      = problem.CloneShallow
	CommitUnknown     = problem.CommitUnknown
	RemoteUnreachable = problem.RemoteUnreachable
)

// What a reviewer works with, which package review describes.
type (
	Change     = review.Change
	Source     = review.Source
	Patch      = review.Patch
	Transient  = review.Transient
	Listing    = review.Listing
	Assignment = review.Assignment
	Step       = review.Step
	Work       = review.Work
	Rejection  = review.Rejection
)

// The sources of a change.
const (
	Staged     = review.Staged
	Unstaged   = review.Unstaged
	FromTree   = review.FromTree
	FromCommit = review.FromCommit
	FromRange  = review.FromRange
)

// TreeTrailer names the tree that a commit had when it was made.
const TreeTrailer = history.TreeTrailer

// ErrNoPolicy means that rein is not set up for the change in question.
var ErrNoPolicy = history.ErrNoPolicy

// HowToResolve says what makes an owner's name stand for a listed person.
func HowToResolve(name string) string { return explain.HowToResolve(name) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return problem.Usagef(format, args...) }
