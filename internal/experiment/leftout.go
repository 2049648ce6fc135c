package experiment

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

// This file runs the scripts that a command left out. Their text may not tell which files are theirs, and a run does.

// A LeftOut is a script that the command did not start, and the step that would.
type LeftOut struct {
	Script string
	Step   Step
}

// FindLeftOutWork runs each of the first few scripts alone, on the files as they are committed. It tells of a file that one of them
// writes or prints with other content, or returns "". The reason is a clause that can stand alone.
func (s *Surveyed) FindLeftOutWork(ctx context.Context, runner Runner, commit *Commit, scripts []LeftOut) (name, why string, err error) {
	const most, leastWait = 6, 20 * time.Second
	for _, left := range scripts[:min(len(scripts), most)] {
		run, err := runner.Run(ctx, Trial{
			Purpose: "of " + left.Script + ", which the command leaves out", Steps: []Step{left.Step}, WithoutHistory: true,
			Timeout: max(leastWait, min(slowRun, s.Counts.duration())),
		})
		if err != nil {
			return "", "", err
		}
		// What it makes from no data, and not by a simulation, is a stand-in or a form.
		if !slices.ContainsFunc(commit.Names, func(name string) bool { return commit.MayBeData(name) && run.mayHaveRead(name) }) && !drawsRandom().MatchString(commit.Text(left.Script)) {
			continue
		}
		if name := s.workOf(commit, run); name != "" {
			return name, "the command leaves out " + left.Script + ", and that gives other content for " + name, nil
		}
		for _, code := range s.With(Code) {
			if choice := OtherChoice(strings.Join(run.texts(), "\n"), commit.Text(code)); choice != "" {
				return code, "the command leaves out " + left.Script + ", and that gives " + choice + " in " + code, nil
			}
		}
	}
	return "", "", nil
}

// texts lists what a run printed, and then the texts that it wrote.
func (r *Run) texts() []string {
	made := []string{r.Stdout}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		made = append(made, TableText(r.Outputs[name]))
	}
	return made
}

// workOf returns a file that counts as no result, and that a run wrote or printed otherwise.
func (s *Surveyed) workOf(commit *Commit, run *Run) string {
	made := run.texts()
	for _, name := range commit.Names {
		if role := s.Roles[name]; role != Data && role != Other && role != NotMade && role != Code || IsAside(name) || KindOf(name) == Log {
			continue
		}
		if v, written := run.Outputs[name]; written {
			if v.Size > 0 && string(StartOf(v.Path(), mostCompared)) != string(StartOf(commit.Path(name), mostCompared)) {
				return name
			}
		} else if commit.MayBeData(name) && !run.Files.HasRead(name) && IsOtherVersion(commit.Text(name), made) {
			return name
		}
	}
	return ""
}

// IsOtherVersion reports whether some output has a short text's lines but for their numbers, and none has them as they are.
func IsOtherVersion(text string, outputs []string) (found bool) {
	linesOf := func(text string) (lines, shapes []string) {
		for line := range strings.Lines(text) {
			if line = strings.Join(strings.Fields(line), " "); line != "" {
				lines, shapes = append(lines, line), append(shapes, anyNumber().ReplaceAllString(line, "#"))
			}
		}
		return lines, shapes
	}
	if len(text) > longestLaidOut || !anyNumber().MatchString(text) {
		return false
	}
	lines, shapes := linesOf(text)
	for _, output := range outputs {
		theirLines, theirShapes := linesOf(output)
		if len(without(shapes, theirShapes)) > 0 {
			continue
		}
		// Of a list, lines that the text lacks count too.
		if len(without(lines, theirLines)) == 0 && len(theirShapes)-len(without(theirShapes, shapes)) == len(lines) {
			return false
		}
		found = true
	}
	return found
}
