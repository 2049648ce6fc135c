package probe

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/runner"
)

// evidence returns the files to probe, sorted, and notes on what stands in for a pin or is left out.
func evidence(prepared *runner.PreparedClaim, c *runner.Claim, globs []string) (files, notes []string, err error) {
	if len(globs) > 0 {
		files, err = matching(prepared, globs)
	} else {
		files, notes, err = declared(prepared, c)
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no pins or inputs to probe; name its evidence with --files", c.ID)
	}
	slices.Sort(files)
	return slices.Compact(files), notes, err
}

func declared(prepared *runner.PreparedClaim, c *runner.Claim) (files, notes []string, err error) {
	var places []string
	for _, input := range c.Inputs {
		if input.UnpackTo != "" {
			places = append(places, claimpath.InInputs(input.UnpackTo))
		} else {
			places = append(places, claimpath.InInputs(input.SaveAs))
		}
	}
	for _, pin := range c.Pins {
		places = append(places, pin.Path)
	}
	for _, place := range places {
		found, err := prepared.Files(place)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot list %s: %w", place, err)
		}
		for _, file := range found {
			part := claimpath.Accepted(place)
			part.Name = claimpath.Accepted(file).Name
			if reason := readBeforehand(c.Manifest, part); reason == "" {
				files = append(files, withMembers(prepared, file, part.Inner)...)
			} else if note := file + " is not probed: " + reason; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return files, notes, nil
}

// readBeforehand says why a file, or a part of an archive, is recheck's to read, and not the command's.
func readBeforehand(m *claim.Manifest, file claimpath.Path) string {
	holds := func(text string) bool {
		read := claimpath.Accepted(text)
		return read.Covers(file) || file.Covers(read)
	}
	for _, input := range m.Inputs {
		archive := input.Path
		if input.URL != "" {
			archive = claimpath.InInputs(input.SaveAs)
		}
		if input.UnpackTo != "" && holds(archive) {
			return "the files unpacked from it are"
		}
	}
	if m.Replay == nil || slices.ContainsFunc(slices.Collect(maps.Values(m.Replay.Candidate.With)), holds) {
		return ""
	}
	reviewed := slices.AppendSeq([]string{m.Replay.Policy, m.Replay.Reference.Tree}, maps.Values(m.Replay.Reference.With))
	reviewed = slices.Concat(reviewed, m.Replay.Reference.Trees, m.Replay.Regenerate)
	if slices.ContainsFunc(reviewed, holds) {
		return "it is the replay's reference or policy, which the derived controls test"
	}
	return ""
}

// withFolder lets a plain name stand for the files of a folder too.
func withFolder(pattern string) []string {
	pattern = path.Clean(pattern)
	if glob.IsPattern(pattern) {
		return []string{pattern}
	}
	return []string{pattern, path.Join(pattern, "**")}
}

// matching takes each glob as a path from the top of the checkout, or of another of the run's folders.
// An input may be named without {inputs}.
func matching(prepared *runner.PreparedClaim, globs []string) ([]string, error) {
	var all, files []string
	for _, folder := range []string{claimpath.Checkout, claimpath.Inputs, claimpath.Work, claimpath.Repo} {
		if folder == claimpath.Repo && !slices.ContainsFunc(globs, func(g string) bool { return strings.HasPrefix(g, folder) }) {
			continue
		}
		found, err := prepared.Files(folder)
		if err != nil && folder == claimpath.Repo {
			return nil, errors.New("{repo} is your clone, which is never changed; a claim that pins a file there gets a copy that can be probed")
		} else if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", folder, err)
		}
		all = append(all, found...)
	}
	for _, given := range globs {
		outer, inner, _ := strings.Cut(strings.TrimPrefix(given, claimpath.Checkout+"/"), "//")
		patterns, before := withFolder(outer), len(files)
		for _, file := range all {
			if glob.MatchAny(patterns, file) || glob.MatchAny(patterns, strings.TrimPrefix(file, claimpath.Inputs+"/")) {
				files = append(files, slices.DeleteFunc(withMembers(prepared, file, ""), func(member string) bool {
					_, name, _ := strings.Cut(member, "//")
					return inner != "" && !glob.MatchAny(withFolder(inner), name)
				})...)
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("--files %q matches no file of the commit or the inputs; paths start at the top of the checkout, and only ** enters folders", given)
		}
	}
	return files, nil
}
