package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/report"
)

// checkOutputs refuses reports that cannot be written, or that would replace evidence.
func (o compareOptions) checkOutputs() error {
	json := outputFile{"--json", o.json}
	for _, file := range append(o.reports.files(), json) {
		if _, err := os.Stat(file.path); err != nil {
			continue
		}
		for _, side := range []string{o.reference.Tree, o.candidate.Tree} {
			if name, err := filepath.Rel(placeOf(side), placeOf(file.path)); err == nil && filepath.IsLocal(name) {
				return fmt.Errorf("%s: cannot write %s: it would overwrite an input; choose a file outside both sides", file.flag, file.path)
			}
		}
	}
	if err := checkOutput(json.flag, json.path, o.inputs()); err != nil {
		return err
	}
	return o.reports.check(o.inputs(), json)
}

func (o compareOptions) publish(console *report.Console, result *compare.Report, err error) error {
	log := console.Out
	if o.json == standardOutput {
		log = console.Err
	}
	return o.reports.publish(console, log, report.ComparisonPublication(o.reference.Tree, o.candidate.Tree, o.policy, result, err))
}
