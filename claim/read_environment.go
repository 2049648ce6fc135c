package claim

import (
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Environment says where a claim's tools come from: a Lock or an Image. The zero value is the machine.
type Environment struct {
	// Lock is a path in {checkout} or {inputs}, and Name chooses one of its environments.
	Lock string
	Name string
	// Image is REGISTRY/NAME@sha256:HEX, with or without a tag before the @.
	Image string
}

var (
	imageName   = lazyregexp.New(`^[a-zA-Z0-9\[][\w.:/\[\]-]*(@|$)`)
	imageDigest = lazyregexp.New(`^[^@]*@sha256:[0-9a-f]{64}$`)
)

func toolEnvironment(v document.Value) Environment {
	if !v.Exists() {
		return Environment{}
	}
	v.Only("lock", "name", "image")
	lock, name, image := v.Optional("lock"), v.Optional("name"), v.Optional("image")
	e := Environment{Lock: path(lock, committedFolders...), Name: name.NonEmpty(), Image: image.NonEmpty()}
	switch {
	case v.Kind() == '{' && lock.Exists() == image.Exists():
		v.Problemf("needs exactly one of lock and image")
	case claimpath.Accepted(e.Lock).InArchive:
		lock.Problemf("%q reaches into an archive; unpack it under inputs", e.Lock)
	case name.Exists() && image.Exists():
		name.Problemf("goes only with lock")
	case e.Image != "" && !imageName().MatchString(e.Image):
		image.Problemf("%q is not the name of an image, such as \"registry.example.org/lab/study@sha256:…\"", e.Image)
	case e.Image != "" && !imageDigest().MatchString(e.Image):
		image.Problemf("%q must end in @sha256: and 64 hex digits, since a tag can move; 'recheck pin' resolves a tag", e.Image)
	}
	return e
}
