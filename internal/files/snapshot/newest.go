package snapshot

import "time"

// Newest returns the latest modification time of an entry below the folder, outside any .git.
// It passes over times after limit, such as those that an archive brought from a wrong clock.
func (s *Snapshot) Newest(limit time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Unix(0, s.root.newestBelow(limit.UnixNano()))
}

func (n *node) newestBelow(limit int64) (newest int64) {
	if n == nil {
		return 0
	}
	for _, child := range n.children {
		if child.name == ".git" {
			continue
		}
		if child.mtime <= limit {
			newest = max(newest, child.mtime)
		}
		newest = max(newest, child.newestBelow(limit))
	}
	return newest
}
