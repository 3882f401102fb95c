package usage

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParsePeriod returns the bounds of a Query. Each is empty, an age such as 7d, an
// RFC 3339 time, or a date in now's zone. The day that until names is included.
func ParsePeriod(since, until string, now time.Time) (start, end time.Time, err error) {
	if start, err = parseTime(since, 0, now); err != nil {
		return start, end, err
	}
	if end, err = parseTime(until, 1, now); err == nil && !end.IsZero() && !start.Before(end) {
		err = Error("the period ends before it starts")
	}
	return start, end, err
}

func parseTime(word string, addDays int, now time.Time) (time.Time, error) {
	if word == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, word, now.Location()); err == nil {
		return day.AddDate(0, 0, addDays), nil
	}
	if t, err := time.Parse(time.RFC3339, word); err == nil {
		return t, nil
	}
	for suffix, unit := range map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		digits, ok := strings.CutSuffix(word, suffix)
		if n, err := strconv.ParseUint(digits, 10, 32); ok && err == nil && time.Duration(n) <= 100*365*24*time.Hour/unit {
			return now.Add(-time.Duration(n) * unit), nil
		}
	}
	return time.Time{}, Error(fmt.Sprintf("%q is neither a date such as 2026-03-31 nor an age such as 30m, 12h, 7d or 2w", word))
}
