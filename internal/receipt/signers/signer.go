package signers

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// Signer is the holder of a listed key.
type Signer struct {
	// Name is the principals of the line or certificate that lists the key.
	Name string
	// keys and names are all that the list ties to the same holder. Names are in lower case.
	keys, names []string
}

// Find returns who may sign with key in a namespace at a time. The error says why nobody may.
func (l *List) Find(key ssh.PublicKey, namespace string, now time.Time) (Signer, error) {
	refusal := errors.New("is not among the signers")
	for _, e := range l.entries {
		if !e.lists(key) {
			continue
		}
		names, err := e.admit(key, namespace, now)
		if err == nil {
			return l.holder(key, names), nil
		}
		refusal = err
	}
	return Signer{}, fmt.Errorf("the key %s %w", Fingerprint(key), refusal)
}

// Fingerprint names a key, or the key that a certificate is for.
func Fingerprint(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return ssh.FingerprintSHA256(key)
}

func (e entry) lists(key ssh.PublicKey) bool {
	if e.authority {
		certificate, ok := key.(*ssh.Certificate)
		if !ok {
			return false
		}
		key = certificate.SignatureKey
	}
	return bytes.Equal(e.key.Marshal(), key.Marshal())
}

// admit returns the names under which the entry accepts a key that it lists.
func (e entry) admit(key ssh.PublicKey, namespace string, now time.Time) ([]string, error) {
	switch {
	case e.namespaces != nil && !e.namespaces.admits(namespace):
		return nil, fmt.Errorf("is listed, but not for the namespace %q", namespace)
	case now.Before(e.validAfter):
		return nil, fmt.Errorf("is not valid until %s", e.validAfter.UTC().Format(time.RFC3339))
	case !e.validBefore.IsZero() && now.After(e.validBefore):
		return nil, fmt.Errorf("expired at %s", e.validBefore.UTC().Format(time.RFC3339))
	}
	names := e.principals.names()
	if certificate, ok := key.(*ssh.Certificate); ok && e.authority {
		if err := checkCertificate(certificate, now); err != nil {
			return nil, fmt.Errorf("has a certificate that is not valid: %w", err)
		}
		names = slices.DeleteFunc(slices.Clone(certificate.ValidPrincipals), func(name string) bool {
			return !e.principals.admits(name)
		})
	}
	if len(names) == 0 {
		return nil, errors.New("is listed, but for no principal that its line admits")
	}
	return names, nil
}

func checkCertificate(certificate *ssh.Certificate, now time.Time) error {
	switch {
	case certificate.CertType != ssh.UserCert:
		return errors.New("it is not a user's")
	case len(certificate.ValidPrincipals) == 0:
		return errors.New("it names no principal")
	case len(certificate.CriticalOptions) > 0:
		return errors.New("it has critical options")
	case UsesSHA1(certificate.Signature):
		return errors.New("its authority signed it with SHA-1")
	}
	checker := ssh.CertChecker{Clock: func() time.Time { return now }}
	return checker.CheckCert(certificate.ValidPrincipals[0], certificate)
}

// UsesSHA1 reports whether a signature rests on a hash that can be made to collide.
func UsesSHA1(signature *ssh.Signature) bool {
	return signature.Format == ssh.KeyAlgoRSA || signature.Format == "ssh-dss"
}

// holder follows shared keys and principals through the whole list, whatever the
// options say: an expired line still shows that two names are one person's.
func (l *List) holder(key ssh.PublicKey, names []string) Signer {
	s := Signer{Name: strings.Join(names, ","), keys: []string{Fingerprint(key)}, names: lowered(names)}
	if certificate, ok := key.(*ssh.Certificate); ok {
		for _, e := range l.entries {
			if e.authority && e.lists(key) {
				s.names = append(s.names, lowered(slices.DeleteFunc(slices.Clone(certificate.ValidPrincipals),
					func(name string) bool { return !e.principals.admits(name) }))...)
			}
		}
	}
	var others []Signer
	for _, e := range l.entries {
		if !e.authority {
			others = append(others, Signer{keys: []string{Fingerprint(e.key)}, names: lowered(e.principals.names())})
		}
	}
	for {
		i := slices.IndexFunc(others, s.sharesWith)
		if i < 0 {
			return s
		}
		s.keys, s.names = append(s.keys, others[i].keys...), append(s.names, others[i].names...)
		others = slices.Delete(others, i, i+1)
	}
}

func lowered(names []string) []string {
	lower := make([]string, len(names))
	for i, name := range names {
		lower[i] = strings.ToLower(name)
	}
	return lower
}

func (s Signer) sharesWith(other Signer) bool {
	return anyPair(s.keys, other.keys, equal) || anyPair(s.names, other.names, equal)
}

// mayBe reports whether the list leaves it open that the two are one person.
func (s Signer) mayBe(other Signer) bool {
	return s.sharesWith(other) || anyPair(s.names, other.names, overlap)
}

func equal(a, b string) bool { return a == b }

func anyPair(as, bs []string, related func(a, b string) bool) bool {
	return slices.ContainsFunc(as, func(a string) bool {
		return slices.ContainsFunc(bs, func(b string) bool { return related(a, b) })
	})
}

// Distinct returns signers of whom no two can be the same person.
func Distinct(signers []Signer) []Signer {
	var distinct []Signer
	// Plain names go first, so that one wide pattern does not displace several of them.
	for _, patterns := range []bool{false, true} {
		for _, s := range signers {
			if slices.ContainsFunc(s.names, isPattern) == patterns && !slices.ContainsFunc(distinct, s.mayBe) {
				distinct = append(distinct, s)
			}
		}
	}
	return distinct
}
