package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/store/inputs"
)

// placeInputs fills {inputs} with verified bytes.
func (s *session) placeInputs(ctx context.Context) error {
	for _, input := range s.claim.Inputs {
		if err := s.placeInput(ctx, input); err != nil {
			return fmt.Errorf("input %s: %w", inputName(input), err)
		}
	}
	return nil
}

func isDownload(input claim.Input) bool { return input.URL != "" }

func inputName(input claim.Input) string {
	if isDownload(input) {
		return input.SaveAs
	}
	return input.Path
}

func (s *session) placeInput(ctx context.Context, input claim.Input) error {
	obtain := s.download
	if !isDownload(input) {
		obtain = s.verifyCommitted
	}
	archive, err := obtain(ctx, input)
	if err != nil || input.UnpackTo == "" {
		return err
	}
	s.status("unpacking " + inputName(input))
	folder, err := s.folders.locate(claimpath.InInputs(input.UnpackTo))
	if err != nil {
		return err
	}
	limits := tree.Limits{Members: s.runner.Limits.Members, Bytes: s.runner.Limits.Bytes}
	err = tree.Unpack(ctx, archive.file, archive.Inner, folder.file, limits)
	if passed, ok := errors.AsType[*tree.LimitError](err); ok && passed.Limit != tree.LimitWindow {
		return &Failure{Unverifiable, err.Error(), "if you trust the archive, raise the limit with --max-members or --max-bytes"}
	}
	return err
}

func (s *session) download(ctx context.Context, input claim.Input) (location, error) {
	saved, err := s.folders.locate(claimpath.InInputs(input.SaveAs))
	if err != nil {
		return saved, err
	}
	if exists(saved.file) {
		return saved, fmt.Errorf("an earlier input already made %s", input.SaveAs)
	}
	if err := os.MkdirAll(filepath.Dir(saved.file), 0o755); err != nil {
		return saved, err
	}
	if err := inputs.Place(ctx, s.runner.Cache, s.downloadRequest(input), saved.file); err != nil {
		return saved, err
	}
	s.result.Inputs = append(s.result.Inputs, Input{Source: input.URL, SHA256: input.SHA256})
	return saved, nil
}

func (s *session) downloadRequest(input claim.Input) inputs.Request {
	const mebibyte = 1 << 20
	s.status("fetching " + input.SaveAs)
	return inputs.Request{
		URL:     input.URL,
		SHA256:  input.SHA256,
		Offline: s.runner.Offline,
		Dial:    s.inputDialer(),
		Progress: func(done, total int64) {
			status := fmt.Sprintf("downloading %s: %.1f MiB", input.SaveAs, float64(done)/mebibyte)
			if total > 0 {
				status += fmt.Sprintf(" (%d%%)", 100*done/total)
			}
			s.status(status)
		},
	}
}

func (s *session) verifyCommitted(ctx context.Context, input claim.Input) (location, error) {
	archive, err := s.locateCommitted(input.Path)
	if err != nil {
		return archive, err
	}
	digest, err := pin.Of(ctx, archive.file)
	if err != nil {
		return archive, err
	}
	if input.SHA256 != "" && digest.SHA256 != input.SHA256 {
		return archive, fmt.Errorf("expected sha256 %s, saw %s", input.SHA256, digest.SHA256)
	}
	s.result.Inputs = append(s.result.Inputs, Input{Source: input.Path, SHA256: digest.SHA256})
	return archive, nil
}

// locateCommitted finds a file of the commit or a hashed input. It holds only before setup.
func (s *session) locateCommitted(text string) (location, error) {
	found, err := s.folders.locate(text)
	if err != nil {
		return found, err
	}
	f := &s.folders
	inCommit := isInside(found.file, f.checkout) && !isInside(found.file, filepath.Join(f.checkout, ".git"))
	if !exists(found.file) || (!inCommit && !isInside(found.file, f.inputs)) {
		return found, fmt.Errorf("%s is neither a file of commit %.12s nor a hashed input; if it is new, commit it", text, s.result.Commit)
	}
	return found, nil
}
