package image

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/bytesize"
)

const (
	// largestDocument bounds a manifest, an index or a configuration.
	largestDocument = 16 << 20
	mostLayers      = 512
	// atOnce is how many layers are downloaded at a time.
	atOnce = 4
)

// Resolve returns an image's name with the digest that its tag has now. One that has a digest comes back as it is.
func Resolve(ctx context.Context, image string) (string, error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return "", fmt.Errorf("%q is not the name of an image, such as registry.example.org/lab/study:v1", image)
	}
	if _, pinned := reference.(name.Digest); pinned {
		return image, nil
	}
	puller, err := newPuller(env.Network{})
	if err != nil {
		return "", err
	}
	found, err := puller.Get(ctx, reference)
	if err != nil {
		return "", fmt.Errorf("cannot resolve image %s: %w", image, explain(err))
	}
	return fmt.Sprintf("%s@sha256:%x", image, sha256.Sum256(found.Manifest)), nil
}

// newPuller logs in as docker would, but not for a stranger's claim, which could print a private image.
func newPuller(network env.Network) (*remote.Puller, error) {
	// The transport waits for a busy registry, so the library is given no status to retry.
	options := []remote.Option{remote.WithTransport(network.Client().Transport), remote.WithUserAgent("recheck"), remote.WithRetryStatusCodes([]int{}...)}
	if network.Dial == nil {
		options = append(options, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	return remote.NewPuller(options...)
}

// explain words a registry's refusal, which may be a whole web page.
func explain(err error) error {
	if errors.Is(err, cache.ErrNotCached) {
		return fmt.Errorf("%w, and --offline forbids downloading it; run once without --offline", err)
	}
	refusal, ok := errors.AsType[*transport.Error](err)
	switch {
	case !ok:
		return err
	case refusal.StatusCode == http.StatusNotFound:
		return errors.New("the registry does not have it (HTTP 404); check its name")
	case refusal.StatusCode == http.StatusUnauthorized, refusal.StatusCode == http.StatusForbidden:
		return fmt.Errorf("it is private or absent (HTTP %d); check its name, or log in to the registry with docker or podman", refusal.StatusCode)
	}
	return fmt.Errorf("the registry answered HTTP %d; try again later", refusal.StatusCode)
}

// A pulledImage is in the cache, verified.
type pulledImage struct {
	// layers are open, lowest first.
	layers    []*os.File
	variables []string
}

func (p *pulledImage) close() {
	for _, layer := range p.layers {
		layer.Close()
	}
}

// A repository gives out the parts of an image by their digests, through the cache.
type repository struct {
	name.Repository
	site   env.Site
	puller *remote.Puller
}

// pull returns an image to close even with an error.
func pull(ctx context.Context, site env.Site, image string) (*pulledImage, error) {
	pulled := &pulledImage{}
	reference, err := name.NewDigest(image)
	if err != nil {
		return pulled, err
	}
	r := repository{Repository: reference.Context(), site: site}
	r.puller, err = newPuller(site.Network)
	if err != nil {
		return pulled, err
	}
	site.Status("fetching the image's manifest")
	manifest, err := r.manifest(ctx, reference.DigestStr())
	if err != nil {
		return pulled, err
	}
	pulled.variables, err = r.variables(ctx, manifest.Config)
	if err != nil {
		return pulled, err
	}
	pulled.layers = make([]*os.File, len(manifest.Layers))
	var finished atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, layer := range manifest.Layers {
		group.Go(func() (err error) {
			site.Status(fmt.Sprintf("fetching layers: %d of %d", finished.Load(), len(manifest.Layers)))
			pulled.layers[i], err = r.blob(ctx, layer)
			if err != nil {
				return fmt.Errorf("layer %d: %w", i+1, err)
			}
			finished.Add(1)
			return nil
		})
	}
	return pulled, group.Wait()
}

func (r repository) open(ctx context.Context, digest string, maxSize int64, get func() (io.ReadCloser, error)) (*os.File, error) {
	if r.site.Network.Offline {
		get = nil
	}
	file, err := r.site.Cache.OpenBlob(ctx, cache.Blob{SHA256: strings.TrimPrefix(digest, "sha256:"), MaxSize: maxSize, Get: get})
	return file, explain(err)
}

func (r repository) blob(ctx context.Context, part v1.Descriptor) (*os.File, error) {
	if part.Size < 0 || part.Size > mostBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %s", part.Size, bytesize.Format(mostBytes))
	}
	return r.open(ctx, part.Digest.String(), part.Size, func() (io.ReadCloser, error) {
		layer, err := r.puller.Layer(ctx, r.Digest(part.Digest.String()))
		if err != nil {
			return nil, err
		}
		return layer.Compressed()
	})
}

// manifest follows an index to the image for this machine.
func (r repository) manifest(ctx context.Context, digest string) (*v1.Manifest, error) {
	file, err := r.open(ctx, digest, largestDocument, func() (io.ReadCloser, error) {
		found, err := r.puller.Get(ctx, r.Digest(digest))
		if err != nil {
			return nil, err
		}
		return io.NopCloser(bytes.NewReader(found.Manifest)), nil
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var document struct {
		v1.Manifest
		Manifests []v1.Descriptor `json:"manifests"`
	}
	if err := json.NewDecoder(io.LimitReader(file, largestDocument)).Decode(&document); err != nil {
		return nil, fmt.Errorf("its manifest is malformed: %w", err)
	}
	var platforms []string
	for _, child := range document.Manifests {
		if child.MediaType != "" && !child.MediaType.IsImage() && !child.MediaType.IsIndex() || child.ArtifactType != "" && child.Platform == nil {
			continue // An index may also list signatures and other things that are no images.
		}
		if child.Platform == nil || isThisPlatform(child.Platform.OS, child.Platform.Architecture) {
			return r.manifest(ctx, child.Digest.String())
		}
		platforms = append(platforms, child.Platform.String())
	}
	switch {
	case len(platforms) > 0:
		return nil, otherPlatform(strings.Join(platforms, ", "))
	case len(document.Layers) == 0 || len(document.Layers) > mostLayers:
		return nil, fmt.Errorf("it has %d layers, and must have 1 to %d in a manifest of schema 2", len(document.Layers), mostLayers)
	}
	return &document.Manifest, nil
}

func isThisPlatform(system, architecture string) bool {
	return system == "linux" && architecture == runtime.GOARCH
}

func otherPlatform(has string) error {
	return fmt.Errorf("it is for %s, and this machine needs linux/%s", has, runtime.GOARCH)
}

// variables returns the image's ENV.
func (r repository) variables(ctx context.Context, part v1.Descriptor) ([]string, error) {
	file, err := r.blob(ctx, part)
	if err != nil {
		return nil, fmt.Errorf("its configuration: %w", err)
	}
	defer file.Close()
	config, err := v1.ParseConfigFile(io.LimitReader(file, largestDocument))
	if err != nil {
		return nil, fmt.Errorf("its configuration is malformed: %w", err)
	}
	if !isThisPlatform(config.OS, config.Architecture) {
		return nil, otherPlatform(config.OS + "/" + config.Architecture)
	}
	return config.Config.Env, nil
}
