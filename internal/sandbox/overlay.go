package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/process"
)

// An overlay shows a folder of the user's with a claim's writes on top. Each step writes a new
// layer, which later steps read. Layers never change afterwards, so going back to an earlier state
// needs only the earlier list of them.
type overlay struct {
	dir string
	// list is the file that names the layers, newest first.
	list string
	// cache says that later steps can do without what a step wrote.
	cache bool
}

// mostCacheLayers leaves the mount's options well within their page, however many steps there are.
const mostCacheLayers = 8

// Overlay lets steps write in dir without changing it, and reports whether that works here. The
// writes are restored with the plan's State.
func (s *Sandbox) Overlay(ctx context.Context, dir string) bool {
	return s.overlay(ctx, s.plan.State, dir)
}

func (s *Sandbox) overlay(ctx context.Context, listDir string, dirs ...string) bool {
	if s.plan.Mechanism.Kind != Namespaces {
		return false
	}
	before, rules := len(s.overlays), len(s.view.rules)
	works := true
	for _, dir := range dirs {
		resolved, links, ok := resolve(dir)
		// Files of other users and groups have no owner inside, and cannot be copied up.
		works = works && ok && ownedByUser(resolved)
		s.view.rules = append(s.view.rules, links...)
		s.overlays = append(s.overlays, overlay{
			dir: resolved, list: filepath.Join(listDir, fmt.Sprint("layers-", len(s.overlays))), cache: listDir != s.plan.State,
		})
	}
	if works {
		// Whether the kernel and both file systems agree is found out by trying.
		_, _, err := s.Run(ctx, process.Command{}, false)
		works = err == nil
	}
	if !works {
		s.overlays, s.view.rules = s.overlays[:before], s.view.rules[:rules]
	}
	return works
}

// openLayers returns the rules for one step's overlays, and a function that keeps what it wrote.
func (s *Sandbox) openLayers(hostRoot string) (rules []rule, keep func() error, err error) {
	var keepers []func() error
	for _, o := range s.overlays {
		list, err := os.ReadFile(o.list)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		layer, err := s.newLayer(o.dir)
		if err != nil {
			return nil, nil, err
		}
		var lower []string
		for name := range strings.FieldsSeq(string(list)) {
			lower = append(lower, escapeOption(filepath.Join(hostRoot, filepath.Dir(layer), name, "upper")))
		}
		lower = append(lower, escapeOption(hostRoot+o.dir))
		// Without "volatile", the end of each step would flush the whole disk.
		options := fmt.Sprintf("userxattr,volatile,lowerdir=%s,upperdir=%[2]s/upper,workdir=%[2]s/work",
			strings.Join(lower, ":"), escapeOption(hostRoot+layer))
		if len(options) >= os.Getpagesize() {
			return nil, nil, fmt.Errorf("%d steps wrote to %s, which is more than its overlay can hold", len(lower)-1, o.dir)
		}
		rules = append(rules, rule{layered, o.dir, options})
		keepers = append(keepers, func() error {
			if isEmpty(filepath.Join(layer, "upper")) {
				return nil
			}
			if o.cache && len(lower) > mostCacheLayers {
				_ = os.RemoveAll(layer) // What stays goes with the run's folders.
				return nil
			}
			return o.push(layer, list)
		})
	}
	return rules, func() (err error) {
		for _, keep := range keepers {
			err = errors.Join(err, keep())
		}
		return err
	}, nil
}

func (o overlay) push(layer string, list []byte) error {
	return os.WriteFile(o.list, slices.Concat([]byte(filepath.Base(layer)+"\n"), list), 0o600)
}

// seed puts a file in the newest overlay, before any step has written there.
func (s *Sandbox) seed(name string, content []byte) error {
	o := s.overlays[len(s.overlays)-1]
	layer, err := s.newLayer(o.dir)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(layer, "upper", name), content, 0o644), o.push(layer, nil))
}

func (s *Sandbox) newLayer(over string) (string, error) {
	info, err := os.Stat(over)
	if err != nil {
		return "", err
	}
	layer, err := os.MkdirTemp(s.plan.Scratch, "")
	if err != nil {
		return "", err
	}
	upper := filepath.Join(layer, "upper")
	err = errors.Join(os.Mkdir(upper, 0o700), os.Chmod(upper, info.Mode().Perm()|0o700), os.Mkdir(filepath.Join(layer, "work"), 0o700))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(layer)
}

func escapeOption(path string) string {
	return strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`).Replace(path)
}

func isEmpty(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}
