package runner

import (
	"context"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/store/inputs"
)

// inputOrigins knows where the files of {inputs} came from. A control's starting state restores
// them from there, and so needs no copy of its own of a large input.
type inputOrigins struct {
	// snapshot is {inputs} as it was placed, or nil.
	snapshot *snapshot.Snapshot
	// files holds the origins of downloads and of inputs beside the manifest, by their names in {inputs}.
	files map[string]*snapshot.Origin
	// unpacked holds, by its name in {inputs}, each folder that one such archive alone has filled.
	// The function unpacks the archive again, once, and says where.
	unpacked map[string]func() (string, error)
	// held holds the cached downloads, by their digests.
	held map[string]*inputs.Held
}

// recordOrigins notes the state of {inputs}, before any step can change it.
func (f inputFetcher) recordOrigins(ctx context.Context, w *workspace) (err error) {
	unpacks := func(input claim.Input) bool { return input.UnpackTo != "" }
	// Unpacked files have to be hashed, which is not worth it if no control will want them back.
	if len(f.claim.Controls) == 0 && slices.ContainsFunc(f.claim.Inputs, unpacks) {
		return nil
	}
	o := &w.origins
	o.files, o.unpacked = map[string]*snapshot.Origin{}, map[string]func() (string, error){}
	for _, input := range f.claim.Inputs {
		var path string
		switch {
		case input.Beside != "":
			path, err = filepath.Abs(filepath.Join(f.claim.Folder, input.Beside))
		case isDownload(input):
			path = o.held[input.SHA256].Path
		default:
			continue // The claim may change an archive in the checkout, so what it held is saved.
		}
		if err != nil {
			return err
		}
		digest, _ := hex.DecodeString(input.SHA256) // With none, the file is hashed.
		o.files[nameInInputs(input.SaveAs)] = &snapshot.Origin{SHA256: digest, Locate: func() (string, error) { return path, nil }}
		if unpacks(input) && f.unpacksAlone(input) {
			o.unpacked[nameInInputs(input.UnpackTo)] = f.unpackAgain(ctx, w, path)
		}
	}
	if len(o.files) > 0 {
		o.snapshot, err = snapshot.TakeFrom(w.inputs, filepath.Join(w.private, "placed"), o.originOf)
	}
	return err
}

func nameInInputs(text string) string { return claimpath.Accepted(claimpath.InInputs(text)).Name }

// holdDownloads keeps another run from trimming the claim's downloads out of the cache. It comes before they are placed.
func (o *inputOrigins) holdDownloads(ctx context.Context, r *Runner, c *Claim) error {
	o.held = map[string]*inputs.Held{}
	for _, input := range c.Inputs {
		if !isDownload(input) || o.held[input.SHA256] != nil {
			continue
		}
		held, err := inputs.Hold(ctx, r.Cache, input.SHA256)
		if err != nil {
			return err
		}
		o.held[input.SHA256] = held
	}
	return nil
}

// unpacksAlone reports whether no other input is unpacked in, above or below the same folder.
func (f inputFetcher) unpacksAlone(input claim.Input) bool {
	folder, sharing := nameInInputs(input.UnpackTo), 0
	for _, other := range f.claim.Inputs {
		if other.UnpackTo == "" {
			continue
		}
		if name := nameInInputs(other.UnpackTo); claimpath.Within(name, folder) || claimpath.Within(folder, name) {
			sharing++
		}
	}
	return sharing == 1
}

func (f inputFetcher) unpackAgain(ctx context.Context, w *workspace, archive string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		folder, err := os.MkdirTemp(w.private, "unpacked-")
		if err != nil {
			return "", err
		}
		return folder, tree.Unpack(ctx, archive, "", folder, f.limits())
	})
}

func (o *inputOrigins) originOf(name string) *snapshot.Origin {
	if origin := o.files[name]; origin != nil {
		return origin
	}
	for folder, unpack := range o.unpacked {
		if below, err := filepath.Rel(folder, name); err == nil && filepath.IsLocal(below) {
			return &snapshot.Origin{Locate: func() (string, error) {
				again, err := unpack()
				return filepath.Join(again, below), err
			}}
		}
	}
	return nil
}

// release lets the cache be trimmed of the downloads again.
func (o *inputOrigins) release() {
	for _, held := range o.held {
		held.Release()
	}
}
