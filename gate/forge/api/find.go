package api

import "errors"

// TokenVariable names the environment variable that holds the user's token.
const TokenVariable = "REIN_FORGE_TOKEN"

// ErrNoForge means that a remote is not on a forge that rein can recognise.
var ErrNoForge = errors.New("the remote is not on a known forge")

// ErrNotFound means that the forge has no such account or pull request.
var ErrNotFound = errors.New("the forge has no such thing")
