package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/policy"
)

// A claim is a digest that a file of one side gives for another.
type claim struct {
	*normal.Claim
	side int
	file string
}

// checkLinks authenticates every digest of the links and roles, on both sides.
func checkLinks(ctx context.Context, c *comparison) error {
	var claims []claim
	for side := range c.sides {
		for _, p := range c.pairs {
			if result := p.results[side]; result != nil {
				for i := range result.Claims {
					claims = append(claims, claim{&result.Claims[i], side, p.name})
				}
			}
		}
	}
	return inParallel(ctx, len(claims), func(ctx context.Context, _ *worker, i int) error {
		cl := claims[i]
		problem, err := checkClaim(ctx, c, cl)
		if problem != "" {
			f := findingAt(KindLink, cl.file, cl.Rule, cl.Position)
			f.Side, f.Message = sideNames[cl.side], problem
			if cl.Rule.Role != nil {
				f.Kind = KindRole
			}
			c.raise(f)
		}
		return c.failure(cl.side, cl.Target, err)
	})
}

// checkClaim says what is wrong with a claim, if anything is.
func checkClaim(ctx context.Context, c *comparison, cl claim) (problem string, err error) {
	target, p := c.sides[cl.side].file(cl.Target), c.byName[cl.Target]
	m := c.members[cl.Target]
	if p != nil {
		m = p.member
	}
	switch {
	case c.policy.Skips(cl.Target) || m != nil && !comparedInFull(c, cl.side, m):
		return fmt.Sprintf("its target %q is not compared in full: it is, or holds, what is present or skipped", cl.Target), nil
	case target == nil && c.members[cl.Target] != nil:
		return "", nil // the inventory has said so
	case target == nil || m == nil:
		return fmt.Sprintf("its target %q is not a member", normal.Shorten(cl.Target, 0)), nil
	case p != nil && p.identical:
		target = p.files[reference]
	}
	digest, encoding := policy.SHA256, policy.Hex
	if link := cl.Rule.Link; link != nil {
		digest, encoding = cmp.Or(link.Digest, digest), cmp.Or(link.Encoding, encoding)
	}
	sum, err := target.digest(ctx, digest)
	if defect, ok := errors.AsType[*tree.Defect](err); ok {
		return fmt.Sprintf("its target %s cannot be read: %s", cl.Target, defect.Message), nil
	}
	if err != nil {
		return "", err
	}
	if spellings := spell(sum, digest, encoding); !slices.Contains(spellings, cl.Text) {
		return fmt.Sprintf("is stale: it is %s, but the %s of %s is %s",
			cmp.Or(normal.Shorten(cl.Text, 0), "empty"), digest, cl.Target, spellings[0]), nil
	}
	c.links[cl.side].Add(int64(cl.Count))
	return "", nil
}

// spell returns the ways in which tools write a digest, the usual one first.
func spell(sum []byte, digest policy.Digest, encoding policy.Encoding) []string {
	switch {
	case digest == policy.Size:
		return []string{string(sum)}
	case encoding == policy.Base64:
		return []string{
			base64.StdEncoding.EncodeToString(sum), base64.RawStdEncoding.EncodeToString(sum),
			base64.URLEncoding.EncodeToString(sum), base64.RawURLEncoding.EncodeToString(sum),
		}
	}
	lower := hex.AppendEncode(nil, sum)
	return []string{string(lower), string(bytes.ToUpper(lower))}
}

func comparedInFull(c *comparison, side int, m *member) bool {
	if !m.isArchive() {
		return !m.isUnread()
	}
	inside := func(name string) bool { return strings.HasPrefix(name, m.name+"//") }
	return !slices.ContainsFunc(c.sides[side].skipped, inside) &&
		!slices.ContainsFunc(c.byName[m.name].inner, func(p *pair) bool { return !comparedInFull(c, side, p.member) })
}

// follows returns the member whose digests are all that a difference consists of, if there is one.
func (p *pair) follows(d normal.Difference) string {
	texts := map[string][]string{}
	mentions := func(side int, cl normal.Claim) bool {
		// A short text, such as a size, could be there by chance.
		const unmistakable = 16
		return (len(cl.Text) >= unmistakable || cl.At == d.At && cl.Line == d.Line) && strings.Contains(d.Values[side], cl.Text)
	}
	for _, cl := range p.results[reference].Claims {
		if mentions(reference, cl) {
			texts[cl.Target] = append(texts[cl.Target], cl.Text)
		}
	}
	repaired, cause := d.Values[candidate], ""
	for _, cl := range p.results[candidate].Claims {
		if old := texts[cl.Target]; len(old) > 0 && mentions(candidate, cl) {
			repaired, cause, texts[cl.Target] = strings.Replace(repaired, cl.Text, old[0], 1), cl.Target, old[1:]
		}
	}
	if repaired != d.Values[reference] || repaired == d.Values[candidate] {
		return ""
	}
	return cause
}
