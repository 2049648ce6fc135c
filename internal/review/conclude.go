package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
)

// This file turns an examination into the record, and puts the files that it rests on into the dossier.

// loggedRuns is the experiment.Runner of a review. It tells the reviewer of each run, and keeps what that printed.
type loggedRuns struct {
	runner   experiment.Runner
	reviewer *reviewer
	runs     []*experiment.Run
}

func (l *loggedRuns) Run(ctx context.Context, trial experiment.Trial) (*experiment.Run, error) {
	const tailLines = 15
	r, number := l.reviewer, len(l.runs)+1
	r.Stage(fmt.Sprintf("run %d: %s", number, trial.Purpose))
	run, err := l.runner.Run(ctx, trial)
	if err != nil {
		return nil, err
	}
	// Of several steps, the first that failed says most.
	steps := run.EachStep()
	telling := steps[max(0, slices.IndexFunc(steps, func(step *experiment.Run) bool { return step.Failure != nil }))]
	lines := knownfailure.LastLines(cmp.Or(strings.TrimSpace(telling.Stderr), telling.Stdout))
	logged := record.CommandRun{Purpose: trial.Purpose, Seconds: run.Seconds, Log: dossier.LogName(number), Tail: strings.Join(lines[max(0, len(lines)-tailLines):], "\n")}
	if run.Failure != nil {
		logged.Failure = run.Failure.Reason
	}
	l.runs, r.record.Runs = append(l.runs, run), append(r.record.Runs, logged)
	log := ""
	for _, step := range steps {
		log += fmt.Sprintf("$ %s\n\n== standard output\n%s\n== standard error\n%s\n", plan.ShellText(step.Command), step.Stdout, step.Stderr)
	}
	return run, r.staged.Write(logged.Log, []byte(r.anonymous(redact.Credentials(log))))
}

// conclude fills in the record. Runs is nil if there were none.
func (r *reviewer) conclude(ctx context.Context, found *examination, runs *loggedRuns) error {
	describe := found.describer(r.paper.Commit)
	var obstacles []*obstacle.Error
	for _, result := range found.results {
		f := assess.Classify(&result.Evidence)
		describe(f, result.MadeAs)
		if f.Obstacle != nil {
			obstacles = append(obstacles, result.Obstacle)
		}
		r.record.Files = append(r.record.Files, f)
		if err := cmp.Or(ctx.Err(), keep(r.staged.Published(f.File), result.Published), keep(r.staged.Output(f.File), result.Made)); err != nil {
			return err
		}
	}
	if err := r.keepNew(found, describe); err != nil {
		return err
	}
	slices.SortFunc(r.record.Files, func(a, b *record.File) int { return strings.Compare(a.File, b.File) })
	r.record.Given, r.record.Roles = list(found.account, experiment.Data), rolesOf(found.account)
	for _, failed := range found.seen.Failed {
		if slices.ContainsFunc(r.record.Failures, func(known record.Failure) bool { return known.Reason == failed.Cause.Reason }) {
			continue
		}
		obstacles = append(obstacles, failed.Cause)
		r.record.Failures = append(r.record.Failures, record.Failure{
			Script: failed.Script, Reason: failed.Cause.Reason, Obstacle: record.Obstacle{Kind: failed.Cause.Kind, Subject: failed.Cause.Subject},
		})
	}
	if err := r.recordPaper(found); err != nil {
		return err
	}
	if tainted := found.seen.Tainted; tainted != nil {
		obstacles = append(obstacles, tainted)
	}
	for _, file := range found.seen.Unexplained {
		r.record.Unexplained = append(r.record.Unexplained, record.Unexplained(file))
	}
	r.record.Verdict, r.record.Reason = assess.Decide(r.record.Files, found.seen)
	if runs != nil {
		r.noteRuns(found, runs)
	}
	if found.seen.Unfinished == nil {
		r.record.Next = append(r.record.Next, assess.OnFiles(r.record, obstacles)...)
	}
	if untraced := found.seen.Paper.Untraced; r.record.Verdict == verdict.Match && untraced > 0 {
		r.notef("MATCH does not cover the %s that could not be traced. With --paper FILE, those of that file count.", plural.Count(untraced, "number"))
	}
	return nil
}

func keep(to string, v experiment.Version) error {
	if v.Tree == "" {
		return nil
	}
	return experiment.CopyFile(to, v.Path())
}

// describer returns what adds to a file the script and the data behind it, and whether it moved.
func (e *examination) describer(commit *experiment.Commit) func(f *record.File, madeAs string) {
	const mostFrom = 100
	scripts := experiment.ScriptsOf(commit, e.counts)
	return func(f *record.File, madeAs string) {
		ancestry, _ := e.counts.Lineage().Of(madeAs)
		from := slices.DeleteFunc(ancestry.Stored, func(name string) bool {
			return e.account.Roles[name] != experiment.Data && (e.account.Roles[name] != experiment.Given || commit.IsCode(name))
		})
		f.MadeBy, f.From, f.FromOmitted = scripts.MadeBy(madeAs), slices.Clone(from[:min(len(from), mostFrom)]), max(0, len(from)-mostFrom)
		f.Product = e.account.Roles[f.File] == experiment.Product
		if e.seen.Movement == nil {
			return
		}
		if moved, known := e.seen.Movement.Moved[f.File]; known {
			f.Moved = &moved
		}
	}
}

// keepNew puts the files that nothing committed stands for into the dossier, up to a limit.
func (r *reviewer) keepNew(found *examination, describe func(*record.File, string)) error {
	const mostFiles, mostBytes = 500, 256 << 20
	names := slices.DeleteFunc(slices.Clone(found.account.New), func(name string) bool { return strings.HasPrefix(name, "{") })
	var kept, size int64
	for _, name := range names {
		v := found.counts.Outputs[name]
		if kept == mostFiles || size+v.Size > mostBytes || v.Tree == "" {
			continue
		}
		kept, size = kept+1, size+v.Size
		if err := keep(r.staged.Output(name), v); err != nil {
			return err
		}
		f := &record.File{File: name, Class: record.New, SHA256: v.SHA256}
		describe(f, name)
		r.record.Files = append(r.record.Files, f)
	}
	if left := len(names) - int(kept); left > 0 {
		r.notef("%s that nothing committed stands for are left out, to keep the dossier small.", plural.Count(left, "more new file"))
	}
	return nil
}

// list is never nil, so that it is a list in JSON.
func list(account *experiment.Account, role experiment.Role) []string {
	return append([]string{}, account.With(role)...)
}

func rolesOf(a *experiment.Account) *record.Roles {
	return &record.Roles{
		Code: list(a, experiment.Code), Product: list(a, experiment.Product), Leftover: list(a, experiment.Leftover), Record: list(a, experiment.Record),
		NotMade: list(a, experiment.NotMade), Declared: list(a, experiment.Given), Other: list(a, experiment.Other),
	}
}

// noteRuns says what the runs could not show, and marks the one whose failure decides.
func (r *reviewer) noteRuns(found *examination, runs *loggedRuns) {
	survey, counts, decisive := found.survey, found.counts, found.failed
	if decisive == nil && len(survey.Failed) > 0 {
		decisive = survey.First
		if counts.Files.HasRead(survey.Failed[0].Script) {
			decisive = counts
		}
	}
	for i, run := range runs.runs {
		if r.record.Runs[i].Decisive = run == decisive; run != decisive && run.Failure == nil {
			r.record.Runs[i].Tail = ""
		}
		if run == counts && found.failed == nil {
			r.record.Next = r.adviceOnSteps(run, r.record.Runs[i].Log)
		}
		if run == found.failed {
			failed := assess.FailedRun{Run: run, FinishedBefore: survey.First.Failure == nil && run == counts, Log: r.record.Runs[i].Log}
			failed.ForeignPath, failed.NamedIn = foreignPath(r.paper.Commit, run)
			r.record.Next = r.adviser.OnFailure(failed)
		}
	}
	if survey.Unforced {
		r.notef("When it was told to make everything, the command tried to download. So what it downloads was taken as given.")
	}
	switch {
	case counts.Failure != nil:
		r.notef("The command did not finish, so there may be published results that it never reached and that are not listed.")
	case !counts.Files.Whole():
		r.notef("What the command read could not be seen in full, so every committed file of data counts as read: %s.", counts.Files.Incomplete)
	case len(found.seen.Data) == 0:
		r.notef("The command read no committed data, so none was changed to see the results move.")
	}
	if counts.Processes != nil && !counts.Processes.Whole() {
		r.notef("The command's processes were not seen one by one (%s). So a step that failed unnoticed, or a file that was sought in vain, may have been missed.", counts.Processes.Incomplete)
	}
	if untried := survey.Products.Untried; len(untried) > 0 {
		r.notef("The command was not tried without %s, so one of those may be a stored result of its own.", excerpt.List(untried, 3))
	}
	if leftovers := survey.Products.Leftovers; len(leftovers) > 0 {
		r.notef("The command takes in %s by accident, so that was taken away.", excerpt.List(leftovers, 3))
	}
}

// foreignPath returns an absolute path that a run missed and that its code holds, or the start of which it holds, with that script.
func foreignPath(commit *experiment.Commit, run *experiment.Run) (missed, script string) {
	if run.Processes == nil {
		return "", ""
	}
	scripts := slices.DeleteFunc(slices.Clone(run.Files.Read), func(name string) bool { return !commit.IsScript(name) })
	for _, p := range slices.Backward(run.Processes.All) {
		for _, e := range slices.Backward(p.Events) {
			// A path from Windows is a relative one here.
			name := e.Path
			if i := strings.IndexByte(name, ':'); i > 0 && !path.IsAbs(name) {
				name = name[i-1:]
			} else if e.Op != trace.Miss || !path.IsAbs(name) {
				continue
			}
			for ; strings.Count(name, "/")+strings.Count(name, `\`) > 1 && isAbsent(name); name = path.Dir(name) {
				if i := slices.IndexFunc(scripts, func(script string) bool { return strings.Contains(commit.Text(script), name) }); i >= 0 {
					return name, scripts[i]
				}
			}
		}
	}
	return "", ""
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return err != nil
}
