package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/source"
)

// placeBeside copies an input that lies beside the manifest. Its digest vouches for it, as for a download.
func (f inputFetcher) placeBeside(ctx context.Context, w *workspace, input claim.Input) (saved location, digest string, err error) {
	saved, err = w.locate(claimpath.InInputs(input.SaveAs))
	if err != nil {
		return saved, "", err
	}
	if exists(saved.file) {
		return saved, "", fmt.Errorf("an earlier input already made %s", input.SaveAs)
	}
	folder, err := resolvedAbs(f.claim.Folder)
	if err != nil {
		return saved, "", err
	}
	from, err := filepath.EvalSymlinks(filepath.Join(folder, input.Beside))
	if err != nil {
		return saved, "", fmt.Errorf("it must lie beside the manifest: %w", err)
	}
	if info, err := os.Stat(from); err != nil || !info.Mode().IsRegular() || !isInside(from, folder) {
		return saved, "", fmt.Errorf("%s is no regular file in the manifest's folder", input.Beside)
	}
	if err := snapshot.Copy(saved.file, from); err != nil {
		return saved, "", err
	}
	content, err := pin.Of(ctx, saved.file)
	if err == nil && content.SHA256 != input.SHA256 {
		err = fmt.Errorf("expected sha256 %s, saw %s", input.SHA256, content.SHA256)
	}
	return saved, content.SHA256, err
}

// Top returns the folder that holds the origin's commit, as it is stored. It must not be changed.
func (o *Origin) Top() string { return o.clone.Top }

// Commit returns the SHA that is checked out.
func (o *Origin) Commit() string { return o.sha }

// Address returns the repository's URL as the user gave it, with any password.
func (o *Origin) Address() string { return o.address }

// CommitTime returns when the commit was made.
func (o *Origin) CommitTime(ctx context.Context) (time.Time, error) {
	return o.clone.CommitTime(ctx, o.sha)
}

// History returns what fetches the last commits up to the origin's, or nil if that is the first. It works after Close too.
func (o *Origin) History(ctx context.Context, store *cache.Cache, offline bool, commits int) func() (*source.History, error) {
	if !o.clone.HasParent(ctx, o.sha) {
		return nil
	}
	request := o.request(source.Request{Repository: ".", Commit: o.sha, Offline: offline})
	return func() (*source.History, error) {
		return source.FetchHistory(ctx, store, request, commits)
	}
}

// Claim makes a stranger's claim about the origin's commit. Inputs that lie beside the manifest are in folder.
func (o *Origin) Claim(manifest *claim.Manifest, folder string) *Claim {
	return &Claim{Manifest: manifest, Path: manifest.ID + ".json", Folder: folder, Clone: o.clone, Origin: o}
}
