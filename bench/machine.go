package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, rest, _ := strings.Cut(string(info), "model name")
	line, _, _ := strings.Cut(rest, "\n")
	return cmp.Or(strings.TrimLeft(line, "\t :"), "unknown processor")
}

// ticks count the time that the processors worked, and the time that they had work
// while the host of this virtual machine ran something else. They stay 0 where Linux does not say.
type ticks struct{ worked, stolen int64 }

func readTicks() ticks {
	var user, nice, system, idle, waiting, irq, softIRQ, stolen int64
	stat, _ := os.ReadFile("/proc/stat")
	_, _ = fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &irq, &softIRQ, &stolen)
	return ticks{worked: user + nice + system + irq + softIRQ, stolen: stolen}
}

// printStolenSince says how far a row can be trusted. A busy host slows most what uses every core, so it changes ratios too.
func (t ticks) printStolenSince(before ticks) {
	worked, stolen := t.worked-before.worked, t.stolen-before.stolen
	if stolen > 0 {
		fmt.Printf("  %-34s %8.0f %%\n", "processor time taken by the host", 100*float64(stolen)/float64(worked+stolen))
	}
}
