package report

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// A unit is the time that one bar stands for.
type unit string

const (
	days   unit = "Day"
	weeks  unit = "Week starting"
	months unit = "Month"
	years  unit = "Year"
)

func unitFor(period time.Duration) unit {
	switch d := period.Hours() / 24; {
	case d <= 45:
		return days
	case d <= 280:
		return weeks
	case d <= 1500:
		return months
	default:
		return years
	}
}

func (u unit) start(t time.Time) time.Time {
	y, m, d := t.Local().Date()
	switch u {
	case weeks:
		d -= (int(t.Local().Weekday()) + 6) % 7
	case months:
		d = 1
	case years:
		m, d = 1, 1
	case days:
	}
	return time.Date(y, m, d, 0, 0, 0, 0, time.Local)
}

// next aims at the middle of the next unit, which no change of the clocks can miss.
func (u unit) next(start time.Time) time.Time {
	hours := map[unit]time.Duration{days: 36, weeks: 10 * 24, months: 45 * 24, years: 500 * 24}[u]
	return u.start(start.Add(hours * time.Hour))
}

func (u unit) label(t time.Time) string {
	return t.Format(map[unit]string{days: "2 Jan", weeks: "2 Jan", months: "Jan 06", years: "2006"}[u])
}

// A point adds an amount to one series at some time.
type point struct {
	time   time.Time
	series int
	amount int64
}

// A series is one colour of a chart.
type series struct {
	Label, Class string
	Total        int64
}

// A chart is stacked bars over time. Every position is a percentage, so that it fits
// any width while its text keeps its size.
type chart struct {
	Title, Counts string
	Unit          unit
	Series        []series
	// Bars is empty where all would stand in one place, and the totals say as much.
	Bars   []bar
	XTicks []tick
	YTicks []tick
}

type bar struct {
	Class, Tip string
	X, Y, W, H string
}

type tick struct{ At, Label string }

func position(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }

func newChart(title, counts string, since, until time.Time, all []series, points []point) chart {
	c := chart{Title: title, Counts: counts, Unit: unitFor(until.Sub(since)), Series: all}
	starts := []time.Time{c.Unit.start(since)}
	for t := c.Unit.next(starts[0]); t.Before(until); t = c.Unit.next(t) {
		starts = append(starts, t)
	}
	amounts, sums := make([]int64, len(starts)*len(all)), make([]int64, len(starts))
	for _, p := range points {
		i := max(0, sort.Search(len(starts), func(i int) bool { return starts[i].After(p.time) })-1)
		amounts[i*len(all)+p.series] += p.amount
		sums[i] += p.amount
		c.Series[p.series].Total += p.amount
	}
	if len(slices.DeleteFunc(slices.Clone(sums), func(n int64) bool { return n == 0 })) < 2 {
		return c
	}
	step := roundStep(slices.Max(sums))
	top := max(1, (slices.Max(sums)+step-1)/step) * step
	for n := int64(0); n <= top; n += step {
		c.YTicks = append(c.YTicks, tick{position(1 - float64(n)/float64(top)), short(n)})
	}
	slot := 1 / float64(max(len(starts), 5))
	for i, start := range starts {
		if i%((len(starts)+4)/5) == 0 {
			c.XTicks = append(c.XTicks, tick{position(slot * (float64(i) + .5)), c.Unit.label(start)})
		}
		y := 1.0
		for k, s := range all {
			if n := amounts[i*len(all)+k]; n > 0 {
				height := float64(n) / float64(top)
				y -= height
				c.Bars = append(c.Bars, bar{s.Class, fmt.Sprintf("%s, %s: %s", c.Unit.label(start), s.Label, number(n)),
					position(slot * (float64(i) + .14)), position(max(0, y)), position(slot * .72), position(height)})
			}
		}
	}
	return c
}

// roundStep is the least of 1, 2, 5, 10, 20… that reaches n in five steps.
func roundStep(n int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, step := range []int64{scale, 2 * scale, 5 * scale} {
			if 5*step >= n {
				return step
			}
		}
	}
}

// number writes 1,234,567.
func number(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// short writes 1.2M.
func short(n int64) string {
	value, suffixes := float64(n), []string{"", "k", "M", "B", "T"}
	for value >= 999.95 && len(suffixes) > 1 {
		value, suffixes = value/1000, suffixes[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + suffixes[0]
}

// percent never rounds to all or to none.
func percent(part, whole int) string {
	switch {
	case whole == 0:
		return "–"
	case part == 0 || part == whole:
		return fmt.Sprint(100*part/whole, "%")
	case 100*part < whole:
		return "<1%"
	default:
		return fmt.Sprint(min(99, (100*part+whole/2)/whole), "%")
	}
}
