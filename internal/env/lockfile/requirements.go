package lockfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/redact"
)

var (
	comment         = lazyregexp.New(`(?m)(^|\s)#.*$`)
	hashOption      = lazyregexp.New(`\s--hash[= ]\s*(\S+)`)
	fileOption      = lazyregexp.New(`^(--[\w-]+|-\w)[=\s]*(.*)$`)
	requirementName = lazyregexp.New(`^(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+))?`)
	separators      = lazyregexp.New(`[-_.]+`)
)

// NormalName is the one spelling of a Python package's name by which indexes know it.
func NormalName(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "-") }

// RequirementLines returns the lines of a requirements file, joined and without comments.
func RequirementLines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(comment().ReplaceAllString(text, ""), "\\\n", " ")) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}

func readRequirements(text string, choice Choice) (*Lock, error) {
	if choice.Name != "" && choice.Name != "default" {
		return nil, noSuchName(choice.Name, "environment", nil)
	}
	lock := &Lock{Indexes: []string{""}}
	for _, line := range RequirementLines(text) {
		var err error
		switch option := fileOption().FindStringSubmatch(line); {
		case option != nil:
			err = lock.setOption(option[1], strings.Trim(option[2], `"'`))
		case line[0] == '.':
			err = lock.setOption("-e", line)
		default:
			err = lock.addRequirement(line, choice)
		}
		if err != nil {
			return nil, err
		}
	}
	return lock, nil
}

// IndexPage turns the address of an index into an element of Lock.Indexes.
func IndexPage(index string) string { return strings.TrimRight(index, "/") + "/{}/" }

func (l *Lock) setOption(name, value string) error {
	switch name {
	case "-i", "--index-url":
		l.Indexes = append([]string{IndexPage(value)}, slices.DeleteFunc(l.Indexes, func(index string) bool { return index == "" })...)
	case "--extra-index-url":
		l.Indexes = append(l.Indexes, IndexPage(value))
	case "-f", "--find-links":
		l.Indexes = append(l.Indexes, value)
	case "--no-index":
		l.Indexes = slices.DeleteFunc(l.Indexes, func(index string) bool { return index == "" })
	case "-e", "--editable":
		if strings.Contains(value, "://") {
			return unhashed(redact.Links(value), "name a released archive in its place, with --hash")
		}
		folder, _, _ := strings.Cut(strings.TrimPrefix(value, "file:"), "[")
		l.Projects = append(l.Projects, folder)
	case "-r", "--requirement":
		return obstacle.New(fmt.Sprintf("it includes %s, which the lock's digest would not cover", value), "'uv pip compile --generate-hashes' writes one file with all of them")
	}
	// The other options steer a solver or the choice of files, and the digests have settled both.
	return nil
}

func (l *Lock) addRequirement(line string, choice Choice) error {
	const rehash = "write the file with 'uv pip compile --generate-hashes' or 'pip-compile --generate-hashes', which add them"
	var digests []string
	for _, option := range hashOption().FindAllStringSubmatch(line, -1) {
		if digest, ok := strings.CutPrefix(strings.ToLower(option[1]), "sha256:"); ok && sha256Digits().MatchString(digest) {
			digests = append(digests, digest)
		}
	}
	requirement, marker, _ := strings.Cut(hashOption().ReplaceAllString(line, ""), ";")
	parts := requirementName().FindStringSubmatch(requirement)
	if parts == nil || parts[2] == "" && strings.Contains(requirement, "://") {
		return obstacle.New(fmt.Sprintf("%.200q does not start with a package's name", redact.Links(requirement)), rehash)
	}
	name, address := NormalName(parts[1]), parts[2]
	if _, digest, ok := strings.Cut(address, "#sha256="); ok {
		digests = append(digests, digest)
	}
	if len(digests) == 0 {
		return unhashed(name, rehash)
	}
	target, err := choice.Target()
	if err != nil {
		return err
	}
	if holds, err := target.Holds(marker); !holds {
		return err
	}
	if address != "" {
		return l.addPython(name, address, digests[0], rehash)
	}
	_, version, _ := strings.Cut(requirement, "==")
	l.Requirements = append(l.Requirements, Requirement{Package: name, Version: strings.Trim(version, "= \t)"), SHA256: digests})
	return nil
}
