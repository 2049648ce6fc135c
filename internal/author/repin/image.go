package repin

import (
	"context"
	"fmt"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env/image"
)

// resolveImage returns environment.image with the digest that its tag has now, or the empty text if there is no tag alone.
func (p *pinner) resolveImage(ctx context.Context) (string, error) {
	named := p.doc.Root().Get("environment").Get("image")
	if named.Kind() != '"' || strings.Contains(named.Text(), "@") || p.doc.Root().Get("schema").Text() != claim.SchemaV1 {
		return "", nil
	}
	if p.runner.Offline {
		return "", fmt.Errorf("image %s has no digest, and --offline forbids asking its registry", named.Text())
	}
	p.Status("resolving " + named.Text())
	resolved, err := image.Resolve(ctx, named.Text())
	if err != nil {
		return "", asMismatch(err)
	}
	return resolved, nil
}
