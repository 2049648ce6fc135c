package review

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// regularFiles gives the size of each regular file below a folder, outside .git. No symlink is followed.
func regularFiles(folder string) (map[string]int64, error) {
	sizes := map[string]int64{}
	err := eachRegularFile(folder, func(name string, info fs.FileInfo) { sizes[name] = info.Size() })
	return sizes, err
}

func eachRegularFile(folder string, visit func(name string, info fs.FileInfo)) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular() || entry.Name() == ".git":
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, err := filepath.Rel(folder, path)
		visit(filepath.ToSlash(name), info)
		return err
	})
}

// copyFile gives the copy an ordinary mode, whatever the command gave the file.
func copyFile(to, from string) error {
	if err := snapshot.Copy(to, from); err != nil {
		return err
	}
	return os.Chmod(to, 0o644)
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// digestOf returns a file's SHA-256, or "" if it is absent.
func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// startOf returns the first bytes of a file. Whoever reads the rest meets any error.
func startOf(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return start
}

var (
	codeSuffixes = strings.Fields(`.py .r .rmd .qmd .rnw .ipynb .jl .m .do .sas .sh .bash .pl .rb .js .mjs .ts .go .rs .c .h .cc .cpp .hpp
		.f .f90 .java .scala .stan .smk .mk .nf .sql .awk .gp .gnuplot .tex`)
	codeNames = strings.Fields("makefile gnumakefile snakefile justfile dockerfile")
	// What a program reads in order to run or to typeset, and not to compute from.
	supportSuffixes = strings.Fields(".md .rst .rd .bib .cls .sty .bst .csl .css .html .ttf .otf .lock .mod .sum .rproj .pyc .mplstyle .toml .cfg .ini")
	supportNames    = strings.Fields("license licence readme citation description namespace matplotlibrc requirements.txt environment.yml codecheck.yml package.json")
)

func isAmong(name string, suffixes, names []string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains(suffixes, path.Ext(base)) || slices.Contains(names, base)
}

func isCode(name string) bool { return isAmong(name, codeSuffixes, codeNames) }

// isData reports whether a committed file that the command read may be what its results are computed from.
func isData(name string) bool {
	return !isCode(name) && !isAmong(name, supportSuffixes, supportNames) && !isLitter(name)
}

// isLitter reports whether a file is a tool's own bookkeeping, such as a cache or an editor's checkpoint.
func isLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || part == "__pycache__" || part == "node_modules"
	})
}
