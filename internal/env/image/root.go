package image

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A root is the folder that holds an image's files. Its methods take paths as the image's programs
// do, so a symlink to /usr or through .. leads to the image's own folders, never to the machine's.
type root string

// resolve returns the clean, absolute path inside the image with no symlink in it. It need not exist.
func (r root) resolve(name string) (string, error) {
	const mostLinks = 40
	resolved, links := "/", 0
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(r.onDisk(next))
		if err != nil {
			resolved = next
			continue
		}
		links++
		if links > mostLinks {
			return "", fmt.Errorf("%s leads through too many symlinks", name)
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

func (r root) onDisk(resolved string) string {
	return filepath.Join(string(r), filepath.FromSlash(resolved))
}

// stat follows symlinks, and returns nil if there is nothing at their end.
func (r root) stat(name string) fs.FileInfo {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil
	}
	info, _ := os.Lstat(r.onDisk(resolved))
	return info
}

// find returns the first of some programs on a PATH, or the empty text.
func (r root) find(search string, programs ...string) string {
	for dir := range strings.SplitSeq(search, ":") {
		for _, program := range programs {
			if !path.IsAbs(program) {
				program = path.Join("/", dir, program)
			}
			if info := r.stat(program); info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
				return program
			}
		}
	}
	return ""
}
