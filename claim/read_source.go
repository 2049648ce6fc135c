package claim

import (
	"cmp"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const (
	sha1Digits   = 40
	sha256Digits = 64
)

var (
	// committedFolders hold only what the commit or a digest vouches for.
	committedFolders = []string{claimpath.Checkout, claimpath.Inputs}
	pinnableFolders  = []string{claimpath.Checkout, claimpath.Inputs, claimpath.Repo}
	allFolders       = []string{claimpath.Checkout, claimpath.Inputs, claimpath.Work, claimpath.Repo}

	// A host of one letter would be a Windows drive, and a second colon a remote helper.
	scpLikeURL = lazyregexp.New(`^(\w[\w.-]*@)?\w[\w.-]+:[^\s:-]\S*$`)
)

func (r reader) source(root document.Value) {
	repository, commit := root.Need("repository"), root.Need("commit")
	if r.flywheel() {
		r.Repository = httpsURL(repository)
	} else {
		r.Repository = gitURL(repository)
	}
	r.Commit = commit.Text()
	switch {
	case len(r.Commit) == sha256Digits && !r.flywheel(): // as in a repository made with --object-format=sha256
		r.Commit = digest(commit, sha256Digits)
	case r.Commit != "HEAD":
		r.Commit = digest(commit, sha1Digits)
	case r.Repository != "." || r.flywheel():
		commit.Problemf(`must be a full SHA of 40 hex digits; "HEAD" needs "repository": "." in %s`, SchemaV1)
	}
	r.Cwd = cmp.Or(root.Optional("cwd").OneOf("checkout", "repo"), "checkout")

	for _, v := range root.Optional("inputs").List() {
		input := r.input(v)
		if input.SaveAs != "" && slices.ContainsFunc(r.Inputs, func(other Input) bool { return other.SaveAs == input.SaveAs }) {
			v.Get("save_as").Problemf("an earlier input is also saved as %q", input.SaveAs)
		}
		r.Inputs = append(r.Inputs, input)
	}
}

func hasScheme(text, scheme string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == scheme && u.Hostname() != "" &&
		!strings.HasPrefix(u.Host, "-") && !strings.HasPrefix(u.User.Username(), "-")
}

func httpsURL(v document.Value) string {
	text := v.Text()
	if v.Kind() == '"' && !hasScheme(text, "https") {
		v.Problemf("%q is not an https URL", text)
	}
	return text
}

func gitURL(v document.Value) string {
	text := v.Text()
	scpLike := scpLikeURL().MatchString(text) && !strings.Contains(text, "://") && !strings.HasPrefix(text, "file:")
	if v.Kind() == '"' && text != "." && !scpLike && !strings.HasPrefix(text, "file:///") && !hasScheme(text, "https") && !hasScheme(text, "ssh") {
		v.Problemf(`%q is not an https or ssh Git URL, nor "." for this clone`, text)
	}
	return text
}

func digest(v document.Value, digits int) string {
	text := v.Text()
	if _, err := hex.DecodeString(text); v.Kind() == '"' && (err != nil || len(text) != digits) {
		v.Problemf("must be %d hex digits, not %q", digits, text)
	}
	return strings.ToLower(text)
}

// path reads a path that must lie in one of folders, and returns it as written.
func path(v document.Value, folders ...string) string {
	text := v.Text()
	if _, err := claimpath.Parse(text, folders...); err != nil && v.Kind() == '"' {
		v.Problemf("%v", err)
	}
	return text
}

// plainPath is path for what recheck writes, which cannot be inside an archive.
func plainPath(v document.Value, folders ...string) string {
	text := path(v, folders...)
	if p, err := claimpath.Parse(text, folders...); err == nil && p.InArchive {
		v.Problemf("%q reaches into an archive, where nothing can be written; unpack it under inputs", text)
	}
	return text
}

func (r reader) input(v document.Value) Input {
	if !r.flywheel() && v.Get("path").Exists() {
		v.Only("path", "sha256", "unpack_to")
		return Input{
			Path:     path(v.Need("path"), committedFolders...),
			SHA256:   digest(v.Optional("sha256"), sha256Digits),
			UnpackTo: plainPath(v.Need("unpack_to"), claimpath.Inputs),
		}
	}
	if !r.flywheel() && v.Get("beside").Exists() {
		v.Only("beside", "sha256", "save_as")
		return Input{
			Beside: fileName(v.Need("beside")),
			SHA256: digest(v.Need("sha256"), sha256Digits),
			SaveAs: plainPath(v.Need("save_as"), claimpath.Inputs),
		}
	}
	r.only(v, "url", "sha256", "save_as", "unzip_to")
	return Input{
		URL:      httpsURL(v.Need("url")),
		SHA256:   digest(v.Need("sha256"), sha256Digits),
		SaveAs:   plainPath(v.Need("save_as"), claimpath.Inputs),
		UnpackTo: plainPath(v.Optional("unzip_to"), claimpath.Inputs),
	}
}

func pin(v document.Value) Pin {
	v.Only("path", "sha256", "git_blob", "same_as", "listed_in")
	sha256, gitBlob, sameAs, listedIn := v.Get("sha256"), v.Get("git_blob"), v.Get("same_as"), v.Get("listed_in")
	p := Pin{
		Path:     path(v.Need("path"), pinnableFolders...),
		SHA256:   digest(sha256, sha256Digits),
		GitBlob:  digest(gitBlob, sha1Digits),
		SameAs:   path(sameAs, pinnableFolders...),
		ListedIn: listing(listedIn),
	}
	bindings := slices.DeleteFunc([]document.Value{sha256, sameAs, listedIn}, func(b document.Value) bool { return !b.Exists() })
	switch {
	case v.Kind() == '{' && len(bindings) != 1:
		v.Problemf("needs exactly one of sha256, same_as and listed_in")
	case gitBlob.Exists() && !sha256.Exists():
		gitBlob.Problemf("goes only with sha256")
	case p.SameAs != "" && samePlace(p.Path, p.SameAs):
		sameAs.Problemf("names the pinned path itself, so the pin could never fail")
	}
	return p
}

func samePlace(a, b string) bool {
	first, firstErr := claimpath.Parse(a, allFolders...)
	second, secondErr := claimpath.Parse(b, allFolders...)
	return firstErr == nil && secondErr == nil && first == second
}

func listing(v document.Value) *Listing {
	if !v.Exists() {
		return nil
	}
	v.Only("file", "at", "prefix")
	at := v.Need("at")
	l := &Listing{File: path(v.Need("file"), pinnableFolders...), At: at.Text(), Prefix: v.Optional("prefix").Text()}
	if _, err := selector.Parse(l.At); err != nil && at.Kind() == '"' {
		at.Problemf("%v", err)
	}
	return l
}
