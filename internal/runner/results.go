package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/runner/readout"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// This file serves a manifest's "results": the published values, and where the command produces them.

// ResultValue is what one run made of one of the claim's results.
type ResultValue struct {
	Name string `json:"name"`
	// Published is empty for a result that has only bounds. Expected adds its tolerance or bounds, in words.
	Published string `json:"published"`
	Expected  string `json:"expected"`
	// Observed is the value as the command wrote it, before Scale. It is empty if none was read.
	Observed string `json:"observed"`
	Scale    string `json:"scale,omitempty"`
	OK       bool   `json:"ok"`
	// Problem says why the result was not produced.
	Problem string `json:"problem,omitempty"`
}

// Moved reports whether the result was produced, and does not agree.
func (v ResultValue) Moved() bool { return v.Problem == "" && !v.OK }

// Shown is the observed value for a report.
func (v ResultValue) Shown() string {
	if v.Problem != "" {
		return "not produced"
	}
	return verdict.Scaled(claim.Result{Scale: v.Scale}, v.Observed)
}

// ResultRow is a result in the claim's own run, and what the controls made of it.
type ResultRow struct {
	ResultValue
	// Stated is where the paper states it.
	Stated *Stated `json:"stated,omitzero"`
	// MovedBy lists the controls, counting from 1, that did what they declare and moved the result.
	MovedBy []int `json:"moved_by,omitempty"`
}

// Stated is a result's quotation. OK says that it stands in its file, and holds the published value.
type Stated struct {
	File string `json:"file"`
	Text string `json:"text"`
	OK   bool   `json:"ok"`
}

func describeValue(r claim.Result, reading verdict.Reading) ResultValue {
	return ResultValue{
		Name: r.Name, Published: r.Published, Expected: verdict.ValueOf(r).String(), Scale: r.Scale,
		Observed: reading.Observed, OK: reading.Agrees, Problem: reading.Problem,
	}
}

func describeValues(results []claim.Result, readings []verdict.Reading) (values []ResultValue) {
	for i, reading := range readings {
		values = append(values, describeValue(results[i], reading))
	}
	return values
}

// unreadResults returns the rows of a claim whose command has not run.
func unreadResults(m *claim.Manifest) (rows []ResultRow) {
	for _, result := range m.Results {
		row := ResultRow{ResultValue: describeValue(result, verdict.Reading{Problem: "the command was not run"})}
		if result.Stated != nil {
			row.Stated = &Stated{File: result.Stated.File, Text: result.Stated.Text}
		}
		rows = append(rows, row)
	}
	return rows
}

// describeResults fills in the rows, once the steps are described.
func (r *Result) describeResults(seen *verdict.Observations) {
	r.Results = unreadResults(seen.Claim)
	for i := range r.Results {
		row := &r.Results[i]
		if r.Main != nil && i < len(r.Main.Results) {
			row.ResultValue = r.Main.Results[i]
		}
		if row.Stated != nil {
			row.Stated.OK = slices.ContainsFunc(seen.Quotations, func(q verdict.Quotation) bool { return q.Result.Name == row.Name && q.Problem() == "" })
		}
		for n, control := range r.Controls {
			if control.OK && verdict.OwesMove(seen.Controls[n], i) {
				row.MovedBy = append(row.MovedBy, n+1)
			}
		}
	}
}

// noteResults names the results of a passing claim that were not shown to depend on anything, or to have all their published digits.
func (r *Result) noteResults() {
	for _, row := range r.Results {
		if r.OK && row.Scale == "" && row.Expected == row.Published && published.IsCoarser(row.Observed, row.Published) {
			r.notef("the command prints the result %s as %s, so the last digit of the published %s was not seen", row.Name, row.Observed, row.Published)
		}
		if r.OK && len(row.MovedBy) == 0 {
			r.notef("no control moved the result %s, so it was not shown to follow from the evidence", row.Name)
		}
	}
}

// seekQuotations looks for each "stated" in its file, as that is committed.
func seekQuotations(ctx context.Context, results []claim.Result, w *workspace, limits compare.Limits) (sought []verdict.Quotation, err error) {
	for _, result := range results {
		if result.Stated == nil {
			continue
		}
		found, absent := w.locateCommitted(result.Stated.File)
		q := verdict.Quotation{Result: result, NoFile: absent != nil}
		if absent == nil {
			q.Found, err = readout.Quotes(ctx, found.String(), result.Stated.Text, limits)
		}
		if err != nil {
			return sought, fmt.Errorf("cannot look in %s for the result %s: %w", result.Stated.File, result.Name, err)
		}
		sought = append(sought, q)
	}
	return sought, nil
}

// removeResultFiles takes away each file that a result is read from, so that only the next step can have made it.
func removeResultFiles(f *folders, results []claim.Result) error {
	for _, result := range results {
		if isStream(result.From) {
			continue
		}
		found, err := f.locate(result.From)
		if err == nil {
			err = removeFile(found.file)
		}
		if err != nil {
			return fmt.Errorf("cannot remove %s, from which the result %s is read: %w", result.From, result.Name, err)
		}
	}
	return nil
}

// removeFile leaves the folder its time, so that no build tool takes that for new.
func removeFile(path string) error {
	switch info, err := os.Lstat(path); {
	case isAbsent(err):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder")
	}
	folder := filepath.Dir(path)
	before, err := os.Stat(folder)
	if err != nil {
		return err
	}
	restoreMode, err := makeWritable(folder)
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(path), restoreMode(), os.Chtimes(folder, before.ModTime(), before.ModTime()))
}

// readResults reads each result from what the last step left.
func readResults(ctx context.Context, f *folders, results []claim.Result, limits compare.Limits) (readings []verdict.Reading) {
	for _, result := range results {
		var reading verdict.Reading
		path, err := locateResult(f, result.From)
		if err == nil {
			reading.Observed, err = readout.Value(ctx, path, result, limits)
		}
		if err == nil {
			reading.Agrees, err = verdict.ValueOf(result).Agrees(reading.Observed)
		}
		if err != nil {
			reading.Problem = result.From + ": " + err.Error()
		}
		readings = append(readings, reading)
	}
	return readings
}

func locateResult(f *folders, from string) (string, error) {
	if isStream(from) {
		return f.outputFile(from), nil
	}
	found, err := f.locate(from)
	if err != nil {
		return "", err
	}
	switch info, err := os.Lstat(found.file); {
	case err != nil:
		return "", errors.New("the command did not write it")
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	}
	return found.String(), nil
}

// OutputFile returns the file that holds the whole of the last Try's {stdout} or {stderr}.
func (p *PreparedClaim) OutputFile(stream string) string { return p.run.workspace.outputFile(stream) }

// Moved names the results that the run produced, and that do not agree.
func (o *Outcome) Moved() (names []string) {
	for _, value := range o.Results {
		if o.Broken == nil && value.Moved() {
			names = append(names, value.Name)
		}
	}
	return names
}
