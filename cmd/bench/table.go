package main

import (
	"fmt"
	"strings"
	"time"
)

const tableHead = "| what | rein | against | ratio | CPU ratio | peak memory | goal | met |\n|---|--:|---|--:|--:|--:|---|---|"

func tableLine(r row, m result) string {
	var peak, floor string
	if r.measuresMemory() {
		peak = megabytes(m.peak)
	}
	rein, peer := m.rein.less(m.floor), m.peer
	if r.reinsFloor {
		floor = fmt.Sprintf(", rein on top of %s", millis(m.floor.wall))
	} else if r.floor != nil {
		floor, peer = fmt.Sprintf(", both on top of %s", millis(m.floor.wall)), peer.less(m.floor)
	}
	against := fmt.Sprintf("%s: %s%s", r.peer.name, millis(peer.wall), floor)
	ratio, cpuRatio := rein.wall.Seconds()/peer.wall.Seconds(), rein.cpu.Seconds()/peer.cpu.Seconds()
	return fmt.Sprintf("| %s | %s | %s | %.3g | %.3g | %s | %s | %s |",
		r.name, millis(rein.wall), against, ratio, cpuRatio, peak, goal(r), judge(r, rein.wall, peer.wall, m.peak))
}

func goal(r row) string {
	var times []string
	if r.target > 0 {
		times = append(times, fmt.Sprintf("%.2g times", r.target))
	}
	if r.slack > 0 {
		times = append(times, r.slack.String())
	}
	if r.maxMemory > 0 {
		return strings.Join(times, " + ") + ", " + megabytes(r.maxMemory)
	}
	return strings.Join(times, " + ")
}

// judge says whether a row has met its goal, or "" if it has none.
func judge(r row, rein, peer time.Duration, peak int64) string {
	allowed := time.Duration(r.target*float64(peer)) + r.slack
	switch {
	case goal(r) == "":
		return ""
	case rein > allowed:
		return "**no**"
	case r.maxMemory > 0 && peak > r.maxMemory:
		return "**no, by memory**"
	}
	return "yes"
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(n int64) string { return fmt.Sprintf("%d MB", n/1e6) }
