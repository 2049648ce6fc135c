package receipt

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	intoto "github.com/in-toto/attestation/go/v1"
	"golang.org/x/crypto/ssh"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/receipt/signers"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
)

var pinned, other = strings.Repeat("a", 40), strings.Repeat("b", 40)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func result(changes ...func(*runner.Result)) *runner.Result {
	r := &runner.Result{
		ID: "sum", Verdict: verdict.Match, Commit: pinned, ManifestSHA256: strings.Repeat("c", 64), Repository: ".",
		Controls: []*runner.Control{{Description: "Change a number.", OK: true}},
	}
	for _, change := range changes {
		change(r)
	}
	return r
}

func text(changes ...func(*runner.Result)) []byte { return must(New(result(changes...)).Marshal()) }

func TestInTotoValidatesStatements(t *testing.T) {
	unreached := func(r *runner.Result) { r.Verdict, r.Commit = verdict.Unverifiable, "HEAD" }
	for subjects, receipt := range map[int][]byte{2: text(), 1: text(unreached)} {
		var statement intoto.Statement
		if err := protojson.Unmarshal(receipt, &statement); err != nil {
			t.Fatal(err)
		}
		if err := statement.Validate(); err != nil || len(statement.GetSubject()) != subjects {
			t.Errorf("%v, in %s", err, receipt)
		}
		if _, err := Parse(receipt); err != nil {
			t.Error(err)
		}
	}
}

func TestReceiptsHoldNothingOfTheMachine(t *testing.T) {
	const leak = "/home/private/x"
	step := runner.Step{Command: []string{leak}, Stdout: leak, Stderr: "private", Misses: []string{"private"}}
	receipt := text(func(r *runner.Result) {
		r.Manifest, r.Kept, r.Reason, r.Next, r.Notes, r.Main = leak, leak, "private", "private", []string{"private"}, &step
		r.Repository, r.Claim.Where, r.Covers = "ssh://private@example.org/x", "https://private:private@example.org", "all in "+leak
		r.Inputs = []runner.Input{{Source: "https://private@example.org/x?t=private"}}
		r.Pins = []pin.Result{{Path: "a.tar/" + leak, Problem: "private"}}
		r.Controls = []*runner.Control{{Step: step, Unchanged: &step}}
		r.Confinement = &runner.Confinement{Reason: "private", AllowRead: []string{"/private"}, PassEnv: []string{"private"}}
		r.Replay = &compare.Report{Findings: []compare.Finding{{File: "private", Candidate: "private"}}}
	})
	receipt = append(receipt, text(func(r *runner.Result) { r.Repository = "file:///srv/private" })...)
	if bytes.Contains(receipt, []byte("private")) {
		t.Errorf("%s", receipt)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{`"verdict": "MATCH"`, `"verdict": "DRIFT", "v\u0065rdict": "MATCH"`, `duplicate key, "verdict"`},
		{`"id"`, `"more": {"a": 1, "a": 2}, "id"`, `duplicate key, "a"`},
		{`"verdict": "MATCH"`, `"Verdict": "MATCH"`, `verdict "" is unknown`},
		{`"verdict": "MATCH"`, `"verdict": true`, "wrong kind of value at /predicate/verdict"},
		{"receipt/v1", "receipt/v2", "its predicate type is"},
		{"Statement/v1", "Statement/v0.1", "not an in-toto Statement v1"},
		{"gitCommit", "sha1", "its subjects are not"},
		{`"ok": true`, `"ok": false`, "records a pin, control or replay that failed"},
		{`"id"`, `"at": "` + other + `", "pinned_commit": "HEAD", "id"`, "do not agree with its subjects"},
		{"\n}\n", "\n}{}", "not valid JSON"},
	} {
		if _, err := Parse(bytes.Replace(text(), []byte(c[0]), []byte(c[1]), 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

// panel signs receipts. It lists the signers a, b and c, but not z.
type panel struct {
	dir  string
	list *signers.List
}

func keyOf(name byte) *Key {
	private := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{name}, ed25519.SeedSize))))
	return &Key{public: private.PublicKey(), private: private}
}

func newPanel(t *testing.T) panel {
	var file []byte
	for _, name := range []byte("abc") {
		file = fmt.Appendf(file, "%c %s", name, ssh.MarshalAuthorizedKey(keyOf(name).public))
	}
	return panel{t.TempDir(), must(signers.Parse("signers", file))}
}

func (p panel) examine(signature, saved []byte) SignedReceipt {
	path := filepath.Join(p.dir, "sum.json")
	must(0, os.WriteFile(path, saved, 0o644))
	must(0, os.WriteFile(path+SignatureSuffix, signature, 0o644))
	return must(Examine(path, p.list, time.Now()))
}

func (p panel) signed(name byte, receipt []byte) SignedReceipt {
	return p.examine(must(keyOf(name).Sign(receipt)), receipt)
}

func TestEveryEditBreaksTheSignature(t *testing.T) {
	receipt := text()
	signature := must(parseSignature(must(keyOf('a').Sign(receipt))))
	for i := range receipt {
		edited := bytes.Clone(receipt)
		edited[i] ^= 1
		if signedText(signature, edited) != nil {
			t.Errorf("byte %d may be changed", i)
		}
	}
}

func TestQuorumOfTwo(t *testing.T) {
	p := newPanel(t)
	saying := func(v verdict.Verdict) []byte { return text(func(r *runner.Result) { r.Verdict = v }) }
	crlf := func(name byte, receipt []byte) SignedReceipt {
		return p.examine(must(keyOf(name).Sign(receipt)), bytes.ReplaceAll(receipt, []byte("\n"), []byte("\r\n")))
	}
	var (
		moved       = text(func(r *runner.Result) { r.Commit, r.At, r.PinnedCommit = other, other, pinned })
		movedToPin  = text(func(r *runner.Result) { r.At, r.PinnedCommit = pinned, pinned })
		otherCommit = text(func(r *runner.Result) { r.Commit = other })
		otherFile   = text(func(r *runner.Result) { r.ManifestSHA256 = strings.Repeat("d", 64) })
		otherClaim  = text(func(r *runner.Result) { r.ID, r.ManifestSHA256 = "mean", strings.Repeat("e", 64) })
		a, b        = p.signed('a', text()), p.signed('b', text())
		movedA      = p.signed('a', moved)
		movedB      = p.signed('b', moved)
		wanted      = &Wanted{claim: &runner.Claim{Manifest: &claim.Manifest{ID: "sum", Commit: pinned}}, digests: []string{result().ManifestSHA256}}
	)
	for _, c := range []struct {
		name     string
		receipts []SignedReceipt
		wanted   *Wanted
		ok       bool
	}{
		{"two signers", []SignedReceipt{a, b}, wanted, true},
		{"no receipts", nil, nil, false},
		{"one signer twice", []SignedReceipt{a, a}, nil, false},
		{"an unknown signer", []SignedReceipt{a, p.signed('z', text())}, nil, false},
		{"an edited receipt", []SignedReceipt{a, p.examine(must(keyOf('b').Sign(saying(verdict.Drift))), text())}, nil, false},
		{"converted line endings", []SignedReceipt{a, crlf('b', text())}, nil, false},
		{"UNPROVEN is no MATCH", []SignedReceipt{a, p.signed('b', saying(verdict.Unproven))}, nil, false},
		{"UNVERIFIABLE is no veto", []SignedReceipt{a, b, p.signed('c', saying(verdict.Unverifiable))}, nil, true},
		{"a DRIFT", []SignedReceipt{a, b, p.signed('c', saying(verdict.Drift))}, wanted, false},
		{"a converted DRIFT", []SignedReceipt{a, b, crlf('c', saying(verdict.Drift))}, nil, false},
		{"a stranger's DRIFT", []SignedReceipt{a, b, p.signed('z', saying(verdict.Drift))}, nil, true},
		{"a signer's unreadable word", []SignedReceipt{a, b, p.signed('c', []byte("{}"))}, nil, false},
		{"two commits", []SignedReceipt{a, p.signed('b', otherCommit)}, nil, false},
		{"two manifests", []SignedReceipt{a, p.signed('b', otherFile)}, nil, false},
		{"a second claim without a quorum", []SignedReceipt{a, b, p.signed('c', otherClaim)}, nil, false},
		{"a second claim that is not asked about", []SignedReceipt{a, b, p.signed('c', otherClaim)}, wanted, true},
		{"not the wanted manifest", []SignedReceipt{p.signed('a', otherFile), p.signed('b', otherFile)}, wanted, false},
		{"not the pinned commit", []SignedReceipt{p.signed('a', otherCommit), p.signed('b', otherCommit)}, wanted, false},
		{"--at alone", []SignedReceipt{movedA, movedB}, nil, true},
		{"--at for the pinned commit", []SignedReceipt{movedA, movedB}, wanted, false},
		{"--at beside the pinned commit", []SignedReceipt{movedA, movedB, p.signed('c', text())}, nil, false},
		{"--at the pinned commit itself", []SignedReceipt{a, p.signed('b', movedToPin)}, wanted, true},
	} {
		if got := Weigh(t.Context(), c.receipts, 2, c.wanted).OK(); got != c.ok {
			t.Errorf("%s: OK is %v", c.name, got)
		}
	}
}
