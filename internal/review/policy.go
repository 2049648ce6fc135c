package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/policy"
)

// chooseFormat compares the published and the regenerated file in the first format that both are of.
func (c *classifier) chooseFormat(ctx context.Context, f *File) (p *policy.Policy, report *compare.Report, err error) {
	head := payloadStart(f.File, c.copies.path(published, f.File))
	text, _, notText := charset.Decode(head[:len(head)&^1])
	isText := notText == nil && bytes.IndexByte(text, 0) < 0
	var unreadable error
	for _, name := range likelyFormats(f.File, head, isText) {
		p = &policy.Policy{Files: []string{f.File}, Formats: map[string]policy.Format{f.File: name}}
		report, err = c.compare(ctx, f.File, published, firstRun, p)
		switch {
		case err != nil:
			unreadable = cmp.Or(unreadable, err)
		case report.Verdict == compare.Match:
			return p, report, nil
		case report.Verdict != compare.Invalid:
			// Bytes that differ say nothing of a content that could not be read.
			return p, report, unreadable
		case !isText && slices.Contains(report.InvalidSides, compare.Reference):
			unreadable = cmp.Or(unreadable, fmt.Errorf("the published file is no %s: %s", name, report.Findings[0].Message))
		}
	}
	return nil, nil, cmp.Or(unreadable, errors.New(report.Findings[0].Message))
}

// likelyFormats lists the formats that a file may be of, by its name and then by its first bytes. The last reads any file.
func likelyFormats(name string, head []byte, isText bool) (names []policy.Format) {
	_, payloadName := tree.CompressionOf(name)
	likely := slices.DeleteFunc(slices.Clone(all.List()), func(f *format.Format) bool {
		// Where formats share a suffix, the first bytes may tell them apart.
		return !f.HasSuffix(payloadName) || !f.Default && !isText && f.Magic != nil && !f.Magic(head)
	})
	// One that applies by default leaves out the least, so another for the same files comes before it.
	slices.SortStableFunc(likely, func(a, b *format.Format) int { return cmp.Compare(rank(a), rank(b)) })
	if recognized := all.Recognize(head); recognized != nil && !slices.Contains(likely, recognized) {
		likely = append(likely, recognized)
	}
	for _, f := range likely {
		for _, name := range append([]string{f.Name}, f.Looser...) {
			names = append(names, policy.Format(name))
		}
	}
	if isText {
		return append(names, policy.BytesEOL)
	}
	return append(names, policy.Bytes)
}

func rank(f *format.Format) int {
	if f.Default {
		return 1
	}
	return 0
}

func payloadStart(name, path string) []byte {
	compression, _ := tree.CompressionOf(name)
	payload := tree.Payload(bytes.NewReader(startOf(path, 256<<10)), compression, tree.Limits{})
	defer payload.Close()
	start, _ := io.ReadAll(io.LimitReader(payload, 4<<10)) // The comparison reports a damaged stream.
	return start
}

// explainOwnRuns returns the policy under which recheck's two runs agree: plain, with the masks that draft finds for
// times, ids and the run's folder. If there is none, it returns how the runs differ.
func (c *classifier) explainOwnRuns(ctx context.Context, name string, plain *policy.Policy) (_ *policy.Policy, varies *compare.Report, err error) {
	if !c.hasSecond {
		return plain, nil, nil
	}
	if !c.copies.has(secondRun, name) {
		return nil, &compare.Report{Findings: []compare.Finding{{File: name, Message: "the second did not make it"}}}, nil
	}
	report, err := c.compare(ctx, name, firstRun, secondRun, plain)
	if err != nil {
		return nil, nil, err
	}
	namesFolder := c.findAuthorsFolder(name)
	if report.Verdict == compare.Match && !namesFolder {
		return plain, nil, nil
	}
	runs := []compare.Paths{c.side(firstRun, name), c.side(secondRun, name)}
	proposal, err := draft.Propose(ctx, runs, draft.Options{Limits: c.limits, Formats: plain.Formats, Rel: c.rel, Abs: c.abs})
	switch {
	case err == nil && len(proposal.Unexplained) == 0:
		return proposal.Policy, nil, nil
	case report.Verdict == compare.Match:
		return plain, nil, nil
	case err == nil:
		if left, err := c.compare(ctx, name, firstRun, secondRun, proposal.Policy); err == nil && len(left.Findings) > 0 {
			report = left
		}
	}
	return nil, report, nil
}

// findAuthorsFolder reports whether a regenerated file names the run's folder. The published one then
// names the authors' in the same place, and the text around it shows where that starts and ends.
func (c *classifier) findAuthorsFolder(name string) bool {
	const searched, around = 64 << 20, 12
	before, after, found := bytes.Cut(startOf(c.copies.path(firstRun, name), searched), []byte(c.folder))
	if !found {
		return false
	}
	before = before[max(0, len(before)-around, bytes.LastIndexByte(before, '\n')+1):]
	after, _, _ = bytes.Cut(after[:min(len(after), around)], []byte("\n"))
	pattern, err := regexp.Compile("(?m)" + regexp.QuoteMeta(string(before)) + `(/[^\n"']*?)` + cmp.Or(regexp.QuoteMeta(string(after)), `\r?$`))
	if err != nil { // The text around it is not UTF-8.
		return true
	}
	if place := pattern.FindSubmatch(startOf(c.copies.path(published, name), searched)); place != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.authorsFolder = cmp.Or(c.authorsFolder, string(place[1]))
	}
	return true
}

// joinedPolicy is the policies of all results as one.
func (c *classifier) joinedPolicy(names []string) *policy.Policy {
	joined := &policy.Policy{Files: names, Formats: map[string]policy.Format{}}
	for _, name := range names {
		p := cmp.Or(c.policies[name], &policy.Policy{Formats: map[string]policy.Format{name: policy.Bytes}})
		maps.Copy(joined.Formats, p.Formats)
		joined.Same, joined.Links = append(joined.Same, p.Same...), append(joined.Links, p.Links...)
		joined.Roles, joined.Unordered = append(joined.Roles, p.Roles...), append(joined.Unordered, p.Unordered...)
		for _, rule := range p.Vary {
			// A glob that named one file of its own tree must not reach the others.
			if !strings.Contains(rule.File[0], "//") {
				rule.File = []string{name}
			}
			joined.Vary = append(joined.Vary, rule)
		}
	}
	return joined
}
