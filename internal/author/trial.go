package author

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/runner"
)

// A trial is one run of the command, with all that it printed.
type trial struct {
	*runner.Outcome
	setting setting
	// stdout is whole, where that of the Outcome has only its ends.
	stdout string
	texts  texts
}

func (t *trial) printout() printout { return printout{t.setting, t.texts[claimpath.Stdout]} }

// Limits on what is searched for results.
const (
	mostStreamBytes = 64 << 20
	mostTextBytes   = 256 << 10
	mostTextFiles   = 100
)

// A tryFunc is the Try or the Observe of a prepared claim.
type tryFunc func(context.Context, experiment.Trial) (*runner.Outcome, error)

// run tries the command, and reads what it printed and the small text files among its outputs.
func (p *project) run(ctx context.Context, prepared *runner.PreparedClaim, try tryFunc, how experiment.Trial) (*trial, error) {
	how.Newest = p.survey.given // as the file that a control changes will be
	outcome, err := try(ctx, how)
	if err != nil {
		return nil, err
	}
	t := &trial{Outcome: outcome, stdout: string(experiment.StartOf(prepared.OutputFile(claimpath.Stdout), mostStreamBytes))}
	t.setting = setting{host: hostName()}
	for _, folder := range []string{claimpath.Checkout, claimpath.Work, claimpath.Inputs} {
		t.setting.folders = append(t.setting.folders, prepared.Folder(folder))
	}
	t.texts = texts{
		claimpath.Stdout: lines.Split(t.stdout),
		claimpath.Stderr: lines.Split(string(experiment.StartOf(prepared.OutputFile(claimpath.Stderr), mostStreamBytes))),
	}
	var files []string
	for _, output := range p.outputs {
		found, _ := prepared.Files(output) // the command may not have made it
		files = append(files, found...)
	}
	for _, name := range files[:min(len(files), mostTextFiles)] {
		onDisk, err := prepared.Locate(name)
		if text := experiment.StartOf(onDisk, mostTextBytes); err == nil && len(text) < mostTextBytes && utf8.Valid(text) && !slices.Contains(text, 0) {
			t.texts[name] = lines.Split(string(text))
		}
	}
	return t, nil
}

// try runs the command on changed files. A change may send it into a loop, which is not worth a long wait.
func (s *searcher) try(ctx context.Context, how experiment.Trial) (*trial, error) {
	const leastWait, factor = 10 * time.Second, 10
	how.Timeout, how.Survived = max(leastWait, factor*s.slowest()), s.runs[0].Run
	how.Expect = &claim.Expect{ExitCode: s.ExitCode, StdoutContains: s.Expect}
	return s.run(ctx, s.prepared, s.prepared.Try, how)
}

func (s *searcher) missesLines(run *trial) bool {
	if s.transcript == nil {
		return false
	}
	miss, _ := lines.Miss(s.transcript.expected(), run.stdout) // the lines were made to be valid
	return miss != ""
}

// settleDoubts fills in each hole whose time moved with the evidence. A clock may have moved it too,
// so it must move alike when the change is made again, and come back when it is not.
func (s *searcher) settleDoubts(ctx context.Context, change experiment.Change, changed *trial) error {
	t := s.transcript
	moved := slices.DeleteFunc(t.doubts(), func(d doubt) bool {
		value, ok := t.valueIn(d, changed.printout())
		p := t.lines[d.line].parts[d.part]
		return !ok || value == p.text || (p.kind == lines.Duration && !t.mayBeResult(d))
	})
	if len(moved) == 0 {
		return nil
	}
	again, err := s.try(ctx, change.Trial())
	if err != nil {
		return err
	}
	unchanged, err := s.try(ctx, experiment.Trial{})
	if err != nil {
		return err
	}
	for _, d := range moved {
		p := &t.lines[d.line].parts[d.part]
		first, _ := t.valueIn(d, changed.printout())
		second, _ := t.valueIn(d, again.printout())
		original, _ := t.valueIn(d, unchanged.printout())
		if first == second && original == p.text {
			p.kind = ""
		} else {
			p.steady = false
		}
	}
	return nil
}

// toldApart adds to a control what tells its run from an unchanged one, if the exit code and the replay do not.
func (s *searcher) toldApart(c manifest.Control, changed *trial) manifest.Control {
	const mostLacking, longest = 3, 200
	c.Expect.StdoutLacks = changed.Lacking[:min(len(changed.Lacking), mostLacking)]
	if !s.missesLines(changed) {
		return c
	}
	printed := func(run *trial, text string) bool { return strings.Contains(lineEnds.Replace(run.stdout), text) }
	for _, line := range s.transcript.lines {
		if line.hasHole() || len(c.Expect.StdoutLacks) >= mostLacking {
			continue
		}
		text := s.transcript.first.lines[line.number]
		for _, text := range []string{text + "\n", "\n" + text + "\n"} {
			inAll := !slices.ContainsFunc(s.runs, func(o observation) bool { return !printed(o.trial, text) })
			if inAll && len(text) <= longest && !printed(changed, text) {
				c.Expect.StdoutLacks = appendNew(c.Expect.StdoutLacks, text)
				break
			}
		}
	}
	if len(c.Expect.StdoutLacks) == 0 && c.Expect.ExitCode == s.ExitCode && c.Expect.Replay == "" {
		c.Expect.StdoutLines = s.transcript.like(changed.printout()).expected()
	}
	return c
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// like returns the transcript of a changed run. A line that the unchanged runs explain keeps their holes,
// and in any other a time is a hole unless it is data there.
func (t *transcript) like(changed printout) *transcript {
	other, _ := transcribe([]printout{changed}, t.clock)
	for i, text := range changed.lines {
		if len(changed.lines) != len(t.lines) {
			break
		}
		own := t.lines[i]
		if parsed, err := lines.Parse(own.String()); err == nil && parsed.Matches(text) {
			other.lines[i] = own
		} else if len(own.parts) == len(other.lines[i].parts) {
			for j, p := range own.parts {
				other.lines[i].parts[j].kind, other.lines[i].parts[j].steady = p.kind, p.steady
			}
		}
	}
	return other
}
