package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// A Tag is a remote's name for a commit.
type Tag struct {
	// Ref starts with "refs/tags/".
	Ref string
	// ID is the SHA of the commit, or of an annotated tag's own object.
	ID string
}

// maxTags bounds the tags of one commit, since each annotated one takes a fetch.
const maxTags = 8

// tagsOf picks a commit's tags from what git ls-remote lists, with the one that the user named first.
func tagsOf(refs map[string]string, commit gitobject.ID, named string) (tags []Tag) {
	names := slices.Concat([]string{named, "refs/tags/" + named}, slices.Sorted(maps.Keys(refs)))
	for _, name := range names {
		id, ok := gitobject.ParseID(refs[name])
		tag := Tag{name, id.String()}
		isTag := ok && strings.HasPrefix(name, "refs/tags/") && !strings.ContainsAny(name, " \t^")
		if isTag && (id == commit || refs[name+"^{}"] == commit.String()) && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags[:min(len(tags), maxTags)]
}

// obtainTags makes sure that the mirror holds the objects of a commit's tags, and returns the tags as packed-refs lists them.
func (m *mirror) obtainTags(ctx context.Context, commit gitobject.ID, r Request) (string, error) {
	var lines []string
	for _, tag := range r.Tags {
		id, _ := gitobject.ParseID(tag.ID)
		if err := m.obtainTag(ctx, commit, id, r); err != nil {
			return "", err
		}
		lines = append(lines, tag.ID+" "+tag.Ref)
	}
	return linesText(lines), nil
}

func (m *mirror) obtainTag(ctx context.Context, commit, tag gitobject.ID, r Request) error {
	if l, _ := m.read(); m.holds(l, tag) {
		return nil
	}
	if r.Offline {
		return errTagNotCached
	}
	done, err := m.Edit(ctx, nil)
	if err != nil {
		return err
	}
	defer done()
	l, _, err := m.heal(false)
	if err != nil || m.holds(l, tag) {
		return err
	}
	_, err = m.fill(ctx, l, commit, r, m.fetching(ctx, l, tag))
	return err
}

var errTagNotCached = errors.New("the commit's tag is not in the cache, and --offline forbids fetching it")
