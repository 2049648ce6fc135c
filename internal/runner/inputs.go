package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/store/inputs"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/redact"
)

// An inputFetcher gets the inputs of one claim.
type inputFetcher struct {
	runner *Runner
	claim  *Claim
	status func(string)
}

func (r *Runner) inputFetcher(c *Claim, status func(string)) inputFetcher {
	return inputFetcher{runner: r, claim: c, status: status}
}

// place fills {inputs} with verified bytes, and lists those that it got to.
func (f inputFetcher) place(ctx context.Context, w *workspace) (placed []Input, err error) {
	if err := w.origins.holdDownloads(ctx, f.runner, f.claim); err != nil {
		return nil, err
	}
	for _, input := range f.claim.Inputs {
		obtain := f.download
		if input.Beside != "" {
			obtain = f.placeBeside
		} else if !isDownload(input) {
			obtain = verifyCommitted
		}
		archive, digest, err := obtain(ctx, w, input)
		if err == nil {
			placed = append(placed, Input{Source: cmp.Or(redact.Links(input.URL), input.Path, input.Beside), SHA256: digest})
			err = f.unpack(ctx, w, input, archive)
		}
		if err != nil {
			return placed, fmt.Errorf("input %s: %w", inputName(input), err)
		}
	}
	return placed, f.recordOrigins(ctx, w)
}

// prefetch downloads the inputs into the cache, and places none.
func (f inputFetcher) prefetch(ctx context.Context) error {
	for _, input := range f.claim.Inputs {
		if !isDownload(input) {
			continue
		}
		if err := inputs.Fetch(ctx, f.runner.Cache, f.request(input)); err != nil {
			return fmt.Errorf("input %s: %w", inputName(input), err)
		}
	}
	return nil
}

func isDownload(input claim.Input) bool { return input.URL != "" }

func inputName(input claim.Input) string {
	if input.SaveAs != "" {
		return input.SaveAs
	}
	return input.Path
}

func (f inputFetcher) unpack(ctx context.Context, w *workspace, input claim.Input, archive location) error {
	if input.UnpackTo == "" {
		return nil
	}
	f.status("unpacking " + inputName(input))
	folder, err := w.locate(claimpath.InInputs(input.UnpackTo))
	if err != nil {
		return err
	}
	err = tree.Unpack(ctx, archive.file, archive.Inner, folder.file, f.limits())
	if passed, ok := errors.AsType[*tree.LimitError](err); ok && passed.Limit != tree.LimitWindow {
		return obstacle.New(err.Error(), "if you trust the archive, raise the limit with --max-members or --max-bytes")
	}
	return err
}

func (f inputFetcher) limits() tree.Limits {
	return tree.Limits{Members: f.runner.Limits.Members, Bytes: f.runner.Limits.Bytes}
}

func (f inputFetcher) download(ctx context.Context, w *workspace, input claim.Input) (saved location, digest string, err error) {
	saved, err = w.locate(claimpath.InInputs(input.SaveAs))
	if err != nil {
		return saved, "", err
	}
	if exists(saved.file) {
		return saved, "", fmt.Errorf("an earlier input already made %s", input.SaveAs)
	}
	if err := os.MkdirAll(filepath.Dir(saved.file), 0o755); err != nil {
		return saved, "", err
	}
	return saved, input.SHA256, inputs.Place(ctx, f.runner.Cache, f.request(input), saved.file)
}

func (f inputFetcher) request(input claim.Input) inputs.Request {
	const mebibyte = 1 << 20
	f.status("fetching " + input.SaveAs)
	return inputs.Request{
		URL:     input.URL,
		SHA256:  input.SHA256,
		Offline: f.runner.Offline,
		Dial:    f.dialer(),
		Progress: func(done, total int64) {
			status := fmt.Sprintf("downloading %s: %.1f MiB", input.SaveAs, float64(done)/mebibyte)
			if total > 0 {
				status += fmt.Sprintf(" (%d%%)", 100*done/total)
			}
			f.status(status)
		},
	}
}

// dialer keeps a stranger's inputs from private addresses. It is nil for the user's own claims.
func (f inputFetcher) dialer() func(ctx context.Context, network, address string) (net.Conn, error) {
	if f.claim.Origin == nil {
		return nil
	}
	return proxy.Rules{AnyPublic: true, Allowed: f.runner.Sandbox.Grants.Hosts}.Dialer(http.ProxyFromEnvironment)
}

func verifyCommitted(ctx context.Context, w *workspace, input claim.Input) (archive location, digest string, err error) {
	archive, err = w.locateCommitted(input.Path)
	if err != nil {
		return archive, "", err
	}
	content, err := pin.Of(ctx, archive.file)
	if err == nil && input.SHA256 != "" && content.SHA256 != input.SHA256 {
		err = fmt.Errorf("expected sha256 %s, saw %s", input.SHA256, content.SHA256)
	}
	return archive, content.SHA256, err
}
