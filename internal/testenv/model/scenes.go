package model

import (
	"fmt"
	"strconv"
	"strings"
)

// Scenes reads a script from text. Each line is a reply:
//
//	say TEXT
//	bash COMMAND
//	call TOOL JSON
//	cut TEXT             a reply that ran out of tokens
//	fail STATUS TEXT
//
// A line "when WORDS" starts a scene. A request gets the next reply of the first
// scene that has one left and whose words it holds. In TEXT, \n is a line break.
func Scenes(text string) (Script, error) {
	type scene struct {
		cue     string
		replies chan Reply
	}
	most := strings.Count(text, "\n") + 1
	scenes := []scene{{"", make(chan Reply, most)}}
	for line := range strings.Lines(text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		first, last, _ := strings.Cut(rest, " ")
		replies := scenes[len(scenes)-1].replies
		switch verb {
		case "", "#":
		case "when":
			scenes = append(scenes, scene{rest, make(chan Reply, most)})
		case "say", "cut":
			replies <- Reply{Text: strings.ReplaceAll(rest, `\n`, "\n"), CutOff: verb == "cut"}
		case "bash":
			replies <- Reply{Tool: verb, Input: `{"command":` + encode(rest) + `}`, Reasoning: "A command will do."}
		case "call":
			replies <- Reply{Tool: first, Input: last}
		case "fail":
			status, err := strconv.Atoi(first)
			if err != nil {
				return nil, err
			}
			replies <- Fail(status, last)
		default:
			return nil, fmt.Errorf("unknown line %q", line)
		}
	}
	return func(r Request) Reply {
		for _, s := range scenes {
			if strings.Contains(r.Text, s.cue) {
				select {
				case reply := <-s.replies:
					return reply
				default:
				}
			}
		}
		return Say("done")
	}, nil
}
