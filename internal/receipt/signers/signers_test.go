package signers

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"pgregory.net/rapid"
)

var now = time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC)

// key is the same for the same name.
func key(name string) ssh.Signer {
	seed := sha256.Sum256([]byte(name))
	signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:]))
	if err != nil {
		panic(err)
	}
	return signer
}

// parse reads a file in which <NAME> stands for a public key.
func parse(text string) (*List, error) {
	return Parse("signers", regexp.MustCompile(`<\w+>`).ReplaceAllFunc([]byte(text), func(name []byte) []byte {
		return []byte(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key(strings.Trim(string(name), "<>")).PublicKey()))))
	}))
}

func mustParse(t *testing.T, text string) *List {
	t.Helper()
	list, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func outcome(signer Signer, err error) string {
	if err != nil {
		return err.Error()
	}
	return "signer " + signer.Name
}

func TestFind(t *testing.T) {
	for file, want := range map[string]string{
		"# comment\n\n  a\t<1> a comment\r\n":          "signer a",
		"\uFEFF\"First Reviewer\" <1>":                 "signer First Reviewer",
		`a,b NameSpaces="git,re*" <1>`:                 "signer a,b",
		"a namespaces=\"git\" <1>\nb <1>":              "signer b",
		`a valid-after="20300601Z" <1>`:                "signer a",
		`a valid-before="20300601120000Z" <1>`:         "signer a",
		`a <2>`:                                        "is not among the signers",
		`a cert-authority <1>`:                         "is not among the signers",
		`a namespaces="git" <1>`:                       `not for the namespace "recheck"`,
		`a namespaces="" <1>`:                          `not for the namespace "recheck"`,
		`a namespaces="*,!recheck" <1>`:                `not for the namespace "recheck"`,
		`a valid-after="203006011201Z" <1>`:            "is not valid until 2030-06-01T12:01:00Z",
		`a namespaces="*",valid-before="20300101" <1>`: "expired at",
		`a,!a <1>`: "for no principal",
		`!b <1>`:   "for no principal",
	} {
		if got := outcome(mustParse(t, file).Find(key("1").PublicKey(), "recheck", now)); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestBadLinesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		`<1> reviewer@laptop`:                                  "no principal and public key",
		`a ssh-ed25519 AAAA`:                                   "no principal and public key",
		`a no-touch-required <1>`:                              `unknown option "no-touch-required"`,
		`a cert-authority="no" <1>`:                            `unknown option "cert-authority"`,
		`a namespaces=git <1>`:                                 "must be in double quotes",
		`a namespaces="a",namespaces="b" <1>`:                  "given twice",
		`a valid-before="2030-01-01" <1>`:                      "is not a time",
		`a valid-before="00010101Z" <1>`:                       "is not a time",
		`a valid-after="20300102",valid-before="20300101" <1>`: "not after valid-after",
	} {
		if _, err := parse("b <2>\n" + line); err == nil || !strings.HasPrefix(err.Error(), "signers:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q on line 2", line, err, want)
		}
	}
}

func certify(t *testing.T, holder string, change func(*ssh.Certificate), principals ...string) *ssh.Certificate {
	t.Helper()
	c := &ssh.Certificate{Key: key(holder).PublicKey(), CertType: ssh.UserCert, ValidPrincipals: principals, ValidBefore: ssh.CertTimeInfinity}
	if change != nil {
		change(c)
	}
	if err := c.SignCert(rand.Reader, key("ca")); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCertificates(t *testing.T) {
	list := mustParse(t, "*@example.org,!guest@* cert-authority <ca>")
	const name = "a@example.org"
	edited := certify(t, "1", nil, "guest@example.org")
	edited.ValidPrincipals = []string{name}
	nameless := certify(t, "1", nil, name)
	nameless.ValidPrincipals = nil
	for want, certificate := range map[string]*ssh.Certificate{
		"signer " + name:     certify(t, "1", nil, name, "a@example.com"),
		"for no principal":   certify(t, "1", nil, "guest@example.org"),
		"names no principal": nameless,
		"not a user's":       certify(t, "1", func(c *ssh.Certificate) { c.CertType = ssh.HostCert }, name),
		"expired":            certify(t, "1", func(c *ssh.Certificate) { c.ValidBefore = 1 }, name),
		"critical options":   certify(t, "1", func(c *ssh.Certificate) { c.CriticalOptions = map[string]string{"force-command": "x"} }, name),
		"does not verify":    edited,
	} {
		if got := outcome(list.Find(certificate, "recheck", now)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDistinct(t *testing.T) {
	plain := func(names ...string) (keys []ssh.PublicKey) {
		for _, name := range names {
			keys = append(keys, key(name).PublicKey())
		}
		return keys
	}
	const authority = "* cert-authority <ca>\n"
	for _, c := range []struct {
		name, file string
		keys       []ssh.PublicKey
		want       int
	}{
		{"two people", "a <1>\nb <2>", plain("1", "2"), 2},
		{"one key twice", "a <1>", plain("1", "1"), 1},
		{"two keys of a principal", "a <1>\nA <2>", plain("1", "2"), 1},
		{"a key of two principals", "a <1>\nb <1>\nb <2>", plain("1", "2"), 1},
		{"lists that share a name", "a,b <1>\nb,c <2>", plain("1", "2"), 1},
		{"names tied by an old key", "a <1>\nb <2>\na,b valid-before=\"20200101\" <3>", plain("1", "2"), 1},
		{"a pattern and its name", "*@x <1>\na@x <2>", plain("1", "2"), 1},
		{"patterns that overlap", "*@x <1>\na@* <2>", plain("1", "2"), 1},
		{"patterns that do not", "*@x <1>\n*@y <2>", plain("1", "2"), 2},
		{"a pattern displaces no names", "* <1>\na <2>\nb <3>", plain("1", "2", "3"), 2},
		{"two certificates", authority, []ssh.PublicKey{certify(t, "1", nil, "a"), certify(t, "2", nil, "b")}, 2},
		{"one key certified twice", authority, []ssh.PublicKey{certify(t, "1", nil, "a"), certify(t, "1", nil, "b")}, 1},
		{"a certificate and its key", authority + "b <1>", append(plain("1"), certify(t, "1", nil, "a")), 1},
		{"a certificate and its name", authority + "a <2>", append(plain("2"), certify(t, "1", nil, "a")), 1},
	} {
		var found []Signer
		for _, k := range c.keys {
			signer, err := mustParse(t, c.file).Find(k, "recheck", now)
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			found = append(found, signer)
		}
		if got := len(Distinct(found)); got != c.want {
			t.Errorf("%s: %d distinct, want %d", c.name, got, c.want)
		}
	}
}

func TestPatternsAgreeWithPathMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		patterns, name := rapid.StringMatching(`[ab*?]{0,5}`), rapid.StringMatching(`[ab]{0,5}`).Draw(t, "name")
		a, b := patterns.Draw(t, "a"), patterns.Draw(t, "b")
		if want, _ := path.Match(a, name); matches(a, name) != want {
			t.Fatalf("matches is not %v", want)
		}
		if matches(a, name) && matches(b, name) && !overlap(a, b) {
			t.Fatal("both match the name, but do not overlap")
		}
	})
}
