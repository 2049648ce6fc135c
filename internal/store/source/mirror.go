package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/redact"
)

// mirror is the cache's entry for one repository: packs that are only ever
// added, and a ledger of them. Git never runs in it, so a killed fetch leaves
// no lock or half-written ref there.
type mirror struct {
	*cache.Entry
	cache   *cache.Cache
	address string
	width   int
}

// ledger says what a mirror holds.
type ledger struct {
	// Files maps each pack and index to its fingerprint when it was last checked.
	Files map[string]string `json:"files"`
	// Commits were asked for, and are complete.
	Commits []string `json:"commits"`
	// Shallow commits lack a parent.
	Shallow []string `json:"shallow"`
}

func openMirror(ctx context.Context, c *cache.Cache, address string, width int) (*mirror, error) {
	entry, err := c.Use(ctx, cache.Sources, cache.Key(identity(address), fmt.Sprint(width)))
	return &mirror{Entry: entry, cache: c, address: address, width: width}, err
}

func (m *mirror) objects() string { return filepath.Join(m.Dir, "objects") }

func (m *mirror) pack(name string) string { return filepath.Join(m.objects(), "pack", name) }

// read returns the ledger, and false unless it and the files that it lists are as they were written.
func (m *mirror) read() (ledger, bool) {
	var l ledger
	sum, text, _ := strings.Cut(readLine(filepath.Join(m.Dir, "ledger")), "\n")
	if sum != cache.Key(text) || json.Unmarshal([]byte(text), &l) != nil {
		return ledger{}, false
	}
	for name, stamp := range l.Files {
		if m.stamp(name) != stamp {
			return l, false
		}
	}
	return l, true
}

func (m *mirror) stamp(name string) string {
	stamp, _ := snapshot.Fingerprint(m.pack(name)) // an unreadable file fails its checksum next
	return stamp
}

func (m *mirror) write(l ledger) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	path := filepath.Join(m.Dir, "ledger")
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = snapshot.Remove(path) // the rename reports it if it stays
	}
	return atomicfile.Write(path, []byte(cache.Key(string(text))+"\n"+string(text)+"\n"), atomicfile.Private)
}

// heal checks the files whose stamps have changed, or all if one is suspected.
// Later packs build on earlier ones, so damage to one empties the mirror.
func (m *mirror) heal(suspect bool) (l ledger, damaged bool, err error) {
	l, intact := m.read()
	if intact && !suspect {
		return l, false, nil
	}
	sound := l.Files != nil && !suspect
	for name, stamp := range l.Files {
		if now := m.stamp(name); sound && now != stamp {
			l.Files[name], sound = now, hasChecksum(m.pack(name), m.width)
		}
	}
	if sound {
		return l, false, m.write(l)
	}
	damaged = exists(m.objects()) || l.Files != nil
	err = errors.Join(snapshot.Remove(filepath.Join(m.Dir, "ledger")), snapshot.Remove(m.objects()))
	return ledger{Files: map[string]string{}}, damaged, err
}

// hasChecksum checks the hash that ends a pack or an index.
func hasChecksum(path string, width int) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := gitobject.NewChecksum(width)
	if _, err := io.CopyN(sum, file, info.Size()-int64(width)); err != nil {
		return false
	}
	trailer, err := io.ReadAll(file)
	return err == nil && bytes.Equal(trailer, sum.Sum(nil))
}

// holds reports whether the commit was fetched, by itself or as part of a history.
func (m *mirror) holds(l ledger, id gitobject.ID) bool {
	if len(l.Files) == 0 || slices.Contains(l.Commits, id.String()) {
		return len(l.Files) > 0
	}
	store := gitobject.OpenStore(m.objects())
	defer store.Close()
	return store.Has(id)
}

// obtain makes sure that the mirror holds the commit. With suspect, reading it
// has failed before, and the mirror starts afresh.
func (m *mirror) obtain(ctx context.Context, id gitobject.ID, r Request, suspect bool) (ledger, error) {
	if l, intact := m.read(); intact && !suspect && m.holds(l, id) {
		return l, nil
	}
	done, err := m.Edit(ctx, func() { r.report("waiting for another fetch of " + redact.Links(m.address)) })
	if err != nil {
		return ledger{}, err
	}
	defer done()
	l, damaged, err := m.heal(suspect)
	if err != nil || m.holds(l, id) {
		return l, err
	}
	if r.Offline {
		state := "is in neither this clone nor the cache"
		if damaged {
			state = "cannot be read from the cache, whose copy was damaged"
		} else if r.Clone == nil {
			state = "is not in the cache"
		}
		return l, fmt.Errorf("commit %s of %s %s, and --offline forbids fetching it; run once without --offline", id, redact.Links(m.address), state)
	}
	r.report("fetching " + redact.Links(m.address))
	return m.fill(ctx, l, id, r, m.fetching(ctx, l, id))
}

// fetching is how fill gets a commit, or an annotated tag, from the remote.
func (m *mirror) fetching(ctx context.Context, l ledger, id gitobject.ID) func(*remote) error {
	return func(rm *remote) error {
		// What the mirror has need not be sent again.
		err := rm.write(m.haves(l))
		if err == nil {
			err = rm.fetchCommit(ctx, id.String(), "--depth=1")
		}
		return err
	}
}

func (m *mirror) haves(l ledger) map[string]string {
	if len(l.Files) == 0 {
		return nil
	}
	var refs strings.Builder
	for _, commit := range l.Commits {
		refs.WriteString(commit + " refs/have/" + commit + "\n")
	}
	return map[string]string{
		"objects/info/alternates": alternatesText([]string{m.objects()}),
		"packed-refs":             refs.String(),
		"shallow":                 linesText(l.Shallow),
	}
}

// fill has get put packs into a throwaway repository, and then adopts them.
func (m *mirror) fill(ctx context.Context, l ledger, id gitobject.ID, r Request, get func(*remote) error) (_ ledger, err error) {
	scratch, err := m.cache.NewScratch()
	if err != nil {
		return l, err
	}
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	rm, err := newRemote(ctx, scratch.Dir, m.address, m.width, r)
	if err != nil {
		return l, err
	}
	if err := get(rm); err != nil {
		return l, err
	}
	if err := m.adopt(&l, rm.gitDir); err != nil {
		return l, err
	}
	store := gitobject.OpenStore(m.objects())
	defer store.Close()
	shallow := slices.Concat(l.Shallow, strings.Fields(readLine(filepath.Join(rm.gitDir, "shallow"))))
	l.Shallow = stillShallow(store, shallow)
	_, err = store.Commit(id)
	if err == nil && !slices.Contains(l.Commits, id.String()) {
		l.Commits = append(l.Commits, id.String())
	} else if errors.Is(err, gitobject.ErrMissing) {
		err = fmt.Errorf("commit %s was not found in %s, by its SHA or under any ref; "+
			"check the manifest's commit, and that it was pushed", id, redact.Links(m.address))
	}
	if len(l.Files) == 0 {
		return l, errors.Join(err, snapshot.Remove(m.objects()))
	}
	return l, errors.Join(err, m.write(l))
}

// adopt moves the packs of a repository in, each before its index.
func (m *mirror) adopt(l *ledger, gitDir string) error {
	if err := os.MkdirAll(m.pack(""), 0o700); err != nil {
		return err
	}
	// A run that was killed here left packs that the ledger does not account for.
	strays, _ := os.ReadDir(m.pack(""))
	for _, stray := range strays {
		if _, ok := l.Files[stray.Name()]; !ok {
			_ = snapshot.Remove(m.pack(stray.Name())) // one that stays is never relied on
		}
	}
	from := filepath.Join(gitDir, "objects", "pack")
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		stem, isIndex := strings.CutSuffix(entry.Name(), ".idx")
		if _, known := l.Files[entry.Name()]; !isIndex || known {
			continue
		}
		for _, name := range []string{stem + ".pack", stem + ".idx"} {
			if err := os.Rename(filepath.Join(from, name), m.pack(name)); err != nil {
				return err
			}
			l.Files[name] = m.stamp(name)
		}
	}
	return nil
}

// stillShallow keeps the commits that are present and lack a parent.
func stillShallow(store *gitobject.Store, names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		id, ok := gitobject.ParseID(name)
		if !ok {
			return true
		}
		commit, err := store.Commit(id)
		return err != nil || !slices.ContainsFunc(commit.Parents, func(parent gitobject.ID) bool { return !store.Has(parent) })
	})
}
