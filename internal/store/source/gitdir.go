package source

import (
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// gitFolders are those of a checkout's .git, each before its contents.
var gitFolders = []string{"", "/info", "/objects", "/objects/info", "/objects/pack", "/refs", "/refs/heads", "/refs/tags"}

// formatConfig starts a repository's configuration, and ends in its core section.
func formatConfig(width int) string {
	if width == sha1.Size {
		return "[core]\n\trepositoryformatversion = 0\n"
	}
	return "[extensions]\n\tobjectformat = sha256\n[core]\n\trepositoryformatversion = 1\n"
}

// gitFiles returns the text of the part's .git, all but the index. It holds no
// objects: it borrows them, and with them the history.
func (p *part) gitFiles() map[string]string {
	// Git compares only sizes and times with the index, so that stays right when
	// a file is restored under a new inode. The rest keeps a claim's own git
	// commands from converting files, or from starting to repack.
	config := formatConfig(len(p.id)) + fmt.Sprintf(`	bare = false
	filemode = %t
	symlinks = true
	autocrlf = false
	checkStat = minimal
	trustctime = false
	fsmonitor = false
[gc]
	auto = 0
[maintenance]
	auto = false
[submodule]
	active = .
`, runtime.GOOS != "windows")
	if p.address != "" {
		origin, _, _ := strings.Cut(identity(p.address), "?") // The claim can read it, and a query may hold a token.
		config += "[remote \"origin\"]\n\turl = " + quote(origin) + "\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n"
	}
	return map[string]string{
		"HEAD":                    p.id.String() + "\n",
		"config":                  config,
		"info/attributes":         "* -text -eol -filter -ident -working-tree-encoding\n",
		"objects/info/alternates": alternatesText(p.borrows()),
		"packed-refs":             p.tags,
		"shallow":                 p.shallow,
	}
}

// borrows lists the object folders that the part's .git reads. A clone that
// itself only borrows, as a checkout does, is left out: it may not last.
func (p *part) borrows() []string {
	dirs := p.store.Dirs()
	if len(dirs) > 1 {
		entries, _ := os.ReadDir(dirs[0])
		packs, _ := os.ReadDir(filepath.Join(dirs[0], "pack"))
		if len(packs) == 0 && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return len(e.Name()) == 2 }) {
			return dirs[1:]
		}
	}
	return dirs
}

func alternatesText(dirs []string) string {
	var text strings.Builder
	for _, dir := range dirs {
		dir = filepath.ToSlash(dir)
		if strings.Contains(dir, "\n") {
			dir = quote(dir)
		}
		text.WriteString(dir + "\n")
	}
	return text.String()
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

func linesText(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// index encodes version 2 of gitformat-index(5) for files as list returns them.
func (p *part) index(files []file, size func(i int) int64, modified time.Time) string {
	out := append(make([]byte, 0, 96*len(files)+64), "DIRC\x00\x00\x00\x02\x00\x00\x00\x00"...)
	count := uint32(0)
	for i, f := range files {
		if f.mode == gitobject.ModeTree {
			continue
		}
		count++
		start, seconds := len(out), uint32(modified.Unix())
		for _, field := range [...]uint32{seconds, 0, seconds, 0, 0, 0, uint32(f.mode), 0, 0, uint32(size(i))} {
			out = binary.BigEndian.AppendUint32(out, field)
		}
		out = append(out, f.id...)
		out = append(binary.BigEndian.AppendUint16(out, uint16(min(len(f.path), 0xfff))), f.path...)
		out = append(out, make([]byte, 8-(len(out)-start)%8)...)
	}
	binary.BigEndian.PutUint32(out[8:], count)
	trees, _, _ := cachedTrees(files, "", "", p.Tree)
	out = append(binary.BigEndian.AppendUint32(append(out, "TREE"...), uint32(len(trees))), trees...)
	sum := gitobject.NewChecksum(len(p.id))
	sum.Write(out)
	return string(sum.Sum(out))
}

// cachedTrees encodes the index's TREE extension for the folder whose contents
// start files. With it, git status reads no tree, and git commit rewrites none.
func cachedTrees(files []file, name, dir string, id gitobject.ID) (encoded []byte, count int, rest []file) {
	var below []byte
	folders := 0
	for len(files) > 0 && strings.HasPrefix(files[0].path, dir) {
		f := files[0]
		files = files[1:]
		if f.mode != gitobject.ModeTree {
			count++
			continue
		}
		sub, n, after := cachedTrees(files, f.path[len(dir):], f.path+"/", f.id)
		files = after
		if n > 0 {
			below, count, folders = append(below, sub...), count+n, folders+1
		}
	}
	encoded = fmt.Appendf(nil, "%s\x00%d %d\n%s", name, count, folders, string(id))
	return append(encoded, below...), count, files
}
