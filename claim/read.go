package claim

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/pyversion"
)

const (
	shortestDefaultTimeout = 120 * time.Second
	timeoutFactor          = 10
	maxSeconds             = 100_000_000
)

var (
	sharedKeys = []string{
		"schema", "id", "claim", "level", "repository", "commit", "cwd", "inputs", "setup", "command", "expect",
		"control", "needs", "access", "expertise", "anchor", "covers", "does_not_cover", "ci", "ci_skip_reason",
		"known_result", "$schema", "notes",
	}
	addedKeys = []string{"env", "timeout_seconds", "controls", "pins", "replay", "environment", "lfs", "results", "reads", "caveats", "unresolved", "links"}
)

// Load reads the manifest at path. See [Parse].
func Load(path string) (*Manifest, error) {
	saved, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, saved)
}

// Parse reads a manifest whose file has the given name, which its id must equal.
// The error lists every problem, one on each line, with the file, line and field.
func Parse(file string, saved []byte) (*Manifest, error) {
	doc, err := document.Parse(file, saved)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	r := reader{Manifest: &Manifest{Schema: root.Need("schema").OneOf(SchemaV1, SchemaFlywheel)}}
	if r.Schema != "" {
		r.identity(root, file)
		r.source(root)
		r.steps(root)
		r.labels(root)
		r.additions(root)
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return r.Manifest, nil
}

// reader fills in a manifest. Problems are recorded in the document.
type reader struct{ *Manifest }

func (r reader) flywheel() bool { return r.Schema == SchemaFlywheel }

// only refuses unknown keys, except in the format that takes them as notes.
func (r reader) only(v document.Value, known ...string) {
	if !r.flywheel() {
		v.Only(known...)
	}
}

// defaulted returns a field that only flywheel.recheck/v1 requires.
func (r reader) defaulted(v document.Value, key string) document.Value {
	if r.flywheel() {
		return v.Need(key)
	}
	return v.Optional(key)
}

func (r reader) warn(v document.Value, message string) {
	r.Warnings = append(r.Warnings, fmt.Sprintf("line %d: %s: %s", v.Line(), v.Path(), message))
}

func (r reader) identity(root document.Value, file string) {
	id := root.Need("id")
	r.ID = id.NonEmpty()
	name := filepath.Base(file)
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".json") {
		name = strings.TrimSuffix(name, extension)
	}
	switch {
	case r.ID == "":
	case r.ID != name:
		id.Problemf("%q must equal the file's name, %q", r.ID, name)
	case strings.HasPrefix(r.ID, ".") || strings.ContainsFunc(r.ID, unicode.IsControl):
		id.Problemf("%q must not start with a dot or hold a control character", r.ID)
	}

	statement := root.Need("claim")
	r.only(statement, "text", "where", "read_on")
	r.Claim = Statement{
		Text:   statement.Need("text").NonEmpty(),
		Where:  statement.Need("where").NonEmpty(),
		ReadOn: statement.Optional("read_on").Text(),
	}
	r.Level = root.Need("level").OneOf("integrity", "recomputation", "re-execution", "replication")
}

func (r reader) labels(root document.Value) {
	r.Access = cmp.Or(r.defaulted(root, "access").OneOf("A0", "A1", "A2", "A3", "A4"), "A0")
	r.Expertise = cmp.Or(r.defaulted(root, "expertise").OneOf("E0", "E1", "E2", "E3"), "E0")
	r.Anchor = cmp.Or(r.defaulted(root, "anchor").OneOf("self", "third-party", "plural"), "self")
	r.Covers = root.Need("covers").NonEmpty()
	r.DoesNotCover = root.Need("does_not_cover").NonEmpty()
	r.KnownResult = root.Optional("known_result").Text()

	ci := r.defaulted(root, "ci")
	r.CI = ci.Bool() || !ci.Exists()
	if ci.Kind() == 'f' {
		r.CISkipReason = root.Need("ci_skip_reason").NonEmpty()
	} else {
		r.CISkipReason = root.Optional("ci_skip_reason").Text()
	}
	r.needs(root.Need("needs"))
}

func (r reader) needs(v document.Value) {
	r.only(v, "hardware", "seconds", "os", "python", "packages", "network", "tools")
	python := v.Optional("python")
	r.Needs = Needs{
		Hardware: v.Need("hardware").OneOf(HardwareClasses()...),
		Seconds:  seconds(v.Need("seconds")),
		OS:       document.Each(v.Optional("os"), func(os document.Value) string { return os.OneOf("linux", "windows", "macos") }),
		Python:   python.NonEmpty(),
		Packages: document.Each(v.Optional("packages"), document.Value.NonEmpty),
		Network:  document.Each(v.Optional("network"), r.host),
	}
	if !r.flywheel() {
		r.Needs.Tools = document.Each(v.Optional("tools"), document.Value.NonEmpty)
	}
	if _, err := pyversion.Parse(r.Needs.Python); err != nil && r.Needs.Python != "" {
		python.Problemf("%v", err)
	}
	r.Timeout = max(shortestDefaultTimeout, duration(timeoutFactor*r.Needs.Seconds))
}

func (r reader) host(v document.Value) string {
	host := v.NonEmpty()
	if !r.flywheel() && strings.ContainsAny(host, "/ \t@") {
		v.Problemf("%q is not a host name such as \"example.org\"", host)
	}
	return host
}

func seconds(v document.Value) float64 {
	number := v.Float()
	if number < 0 || number > maxSeconds {
		v.Problemf("must be from 0 to %d seconds, not %s", maxSeconds, v.Raw())
	}
	return number
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// additions reads the top-level fields that flywheel.recheck/v1 lacks.
func (r reader) additions(root document.Value) {
	if r.flywheel() {
		for _, key := range addedKeys {
			if v := root.Get(key); v.Exists() {
				r.warn(v, "is only a note in "+SchemaFlywheel+"; it takes effect in "+SchemaV1)
			}
		}
		return
	}
	root.Only(slices.Concat(sharedKeys, addedKeys)...)
	r.Env = environment(root.Optional("env"))
	r.Environment, r.LFS = toolEnvironment(root.Optional("environment")), root.Optional("lfs").Bool()
	r.Pins = document.Each(root.Optional("pins"), pin)
	r.Replay = replay(root.Optional("replay"))
	r.results(root.Optional("results"))
	r.Links = links(root.Optional("links"))
	r.Reads = reads(root.Optional("reads"))
	r.Caveats = document.Each(root.Optional("caveats"), document.Value.NonEmpty)
	if v := root.Optional("unresolved"); v.Exists() {
		v.Only("verdict", "reason")
		r.Unresolved = &Unresolved{Verdict: v.Need("verdict").OneOf("UNPROVEN", "UNVERIFIABLE", "DRIFT"), Reason: v.Need("reason").NonEmpty()}
	}
	if timeout := root.Optional("timeout_seconds"); timeout.Exists() {
		limit := seconds(timeout)
		r.Timeout = max(duration(limit), time.Nanosecond) // zero would mean no timeout
		if timeout.Kind() == '0' && limit == 0 {
			timeout.Problemf("must be above 0")
		}
	}
}
