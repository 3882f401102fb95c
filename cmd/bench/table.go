package main

import (
	"fmt"
	"time"
)

const tableHead = "| what | rein | against | ratio | CPU ratio | target | peak memory |\n|---|--:|---|--:|--:|--:|--:|"

func tableLine(r row, m result) string {
	var target, peak, floor string
	if r.target > 0 {
		target = fmt.Sprintf("%.2g", r.target)
	}
	if r.memory {
		peak = fmt.Sprintf("%d MB", m.peak/1e6)
	}
	rein, peer := m.rein.less(m.floor), m.peer
	if r.reinsFloor {
		floor = fmt.Sprintf(", rein on top of %s", millis(m.floor.wall))
	} else if r.floor != nil {
		floor, peer = fmt.Sprintf(", both on top of %s", millis(m.floor.wall)), peer.less(m.floor)
	}
	return fmt.Sprintf("| %s | %s | %s: %s%s | %.3g | %.3g | %s | %s |", r.name, millis(rein.wall), r.peer.name, millis(peer.wall), floor,
		rein.wall.Seconds()/peer.wall.Seconds(), rein.cpu.Seconds()/peer.cpu.Seconds(), target, peak)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
