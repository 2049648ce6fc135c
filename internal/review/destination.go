package review

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

// This file chooses where a review is written, so that it replaces no other paper's and touches nothing that is only to be read.

// RefuseInside keeps something that is written out of the source and of --fresh, and those out of it.
func (r Request) RefuseInside(what, written, advice string) error {
	for _, read := range []string{localPath(r.Source), r.Fresh} {
		if read != "" && dossier.Overlaps(read, written) {
			return fmt.Errorf("%s %s would overlap %s, which is only to be read; %s", what, written, read, advice)
		}
	}
	return nil
}

// localPath returns where a source lies on this machine, or "".
func localPath(source string) string {
	if !runner.IsURL(source) {
		return source
	}
	address, _ := runner.SplitRevision(source)
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		return filepath.FromSlash(u.Path)
	}
	return ""
}

var (
	sourceEnding = lazyregexp.New(`(?i)(?:\.git|\.zip|\.tgz|\.tar(?:\.\w+)?)?/*(?:@[^/:]*|[?#].*)?$`)
	oddInName    = lazyregexp.New(`[^\pL\pN._-]+`)
)

// defaultDossier is named for the last part of the source's path, without its suffix or revision. From the second on it has a number.
func (r Request) defaultDossier(number int) dossier.Dossier {
	source := r.Source
	if absolute, err := filepath.Abs(source); err == nil && !runner.IsURL(source) {
		source = filepath.ToSlash(absolute)
	}
	source = sourceEnding().ReplaceAllString(source, "")
	name := "review-" + oddInName().ReplaceAllString(source[strings.LastIndexAny(source, "/:")+1:], "-")
	if number > 1 {
		name += fmt.Sprint("-", number)
	}
	return dossier.Dossier(name)
}

// openDossier takes the folder that the reviewer named, or else the first of the default names that is free or is this paper's.
func (r *reviewer) openDossier(ctx context.Context) (*dossier.Writer, error) {
	if r.Dossier != "" {
		return r.openOwn(ctx, r.Dossier)
	}
	for number := 1; ; number++ {
		if writer, err := r.openOwn(ctx, r.defaultDossier(number)); !errors.Is(err, dossier.ErrTaken) {
			return writer, err
		}
	}
}

func (r *reviewer) openOwn(ctx context.Context, d dossier.Dossier) (*dossier.Writer, error) {
	writer, err := dossier.Open(d)
	if err != nil || writer.Earlier == nil || r.isSameSource(ctx, writer.Earlier) {
		return writer, err
	}
	writer.Close()
	return nil, fmt.Errorf("%s holds the review of another source, %s; %w", d, writer.Earlier.Source, dossier.ErrTaken)
}

// isSameSource goes by the commit or by the source's id. A record without an id has only the source as it was typed,
// and for a folder or an archive the published files must then be the same too.
func (r *reviewer) isSameSource(ctx context.Context, earlier *record.Review) bool {
	switch {
	case earlier.Commit != "" && earlier.Commit == r.paper.commit && r.paper.isGit:
		return true
	case earlier.SourceID != "":
		return earlier.SourceID == r.paper.id
	case earlier.Source != redact.Links(r.Source):
		return false
	}
	return earlier.Commit != "" || !slices.ContainsFunc(earlier.Results(), func(f *record.File) bool {
		now, _ := experiment.Measure(ctx, f.File, r.paper.Path(f.File)) // One that is absent has no digest.
		return now.SHA256 != f.PublishedSHA256
	})
}
