package slurm

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/runner"
)

// The files in a job's folder, in the order in which they appear.
const (
	ownerFile   = "owner"       // the process that follows the job
	keyFile     = "key"         // signs the result; the job removes it before the claim starts
	scriptFile  = "job.sh"      // the batch script
	orderFile   = "order.json"  // what the job is to do
	idFile      = "sbatch.out"  // the job's id, from sbatch itself; locked while sbatch runs
	refusalFile = "sbatch.err"  // why sbatch refused
	logFile     = "log"         // what Slurm and recheck print on the node; nothing of the claim's
	resultFile  = "result"      // a signature, then a delivery
	endingFile  = "ending.json" // Slurm's last word, which it soon forgets
)

// order is all that a job needs.
type order struct {
	Claim        runner.Handover
	Options      runner.Options
	Cache        string
	Binary       string
	BinarySHA256 string
	// PublicKey is new for each submission, and so binds a result to it.
	PublicKey []byte
}

// delivery is what a job hands back.
type delivery struct {
	JobID  string
	Result *runner.Result
	// Figures are those of the result's replay, whose JSON leaves them out.
	Figures engine.Figures
}

// exact makes JSON give back the very value that it took: a command's output and
// a path need not be UTF-8, and reports tell an empty list from none.
var exact = json.JoinOptions(
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
	json.FormatNilMapAsNull(true),
	json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, text string) error {
		return out.WriteToken(jsontext.String(strconv.Quote(text)))
	})),
	json.WithUnmarshalers(json.UnmarshalFromFunc(func(in *jsontext.Decoder, text *string) error {
		token, err := in.ReadToken()
		if err == nil {
			*text, err = strconv.Unquote(token.String())
		}
		return err
	})),
)

// folder is the path of a job's folder.
type folder string

func (f folder) name() string { return filepath.Base(string(f)) }

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// read lists the folder first, which makes a network file system drop what it remembers of it.
func (f folder) read(name string) ([]byte, error) {
	_, _ = os.ReadDir(string(f))
	return os.ReadFile(f.path(name))
}

// text is empty for a file that cannot be read.
func (f folder) text(name string) string {
	content, _ := f.read(name)
	return string(content)
}

func (f folder) has(name string) bool {
	_, err := f.read(name)
	return err == nil
}

// write makes a file appear whole or not at all.
func (f folder) write(name string, content []byte) error {
	return atomicfile.Write(f.path(name), content, atomicfile.Private)
}

func save[T any](f folder, name string, value T) error {
	content, err := json.Marshal(value, exact)
	if err != nil {
		return err
	}
	return f.write(name, content)
}

func load[T any](f folder, name string) (value T, err error) {
	content, err := f.read(name)
	if err == nil {
		err = json.Unmarshal(content, &value, exact)
	}
	return value, err
}

// takeKey succeeds once, so neither a second start of the job nor its claim can sign a result.
func (f folder) takeKey() (ed25519.PrivateKey, error) {
	key, err := f.read(keyFile)
	if err == nil {
		err = os.Remove(f.path(keyFile))
	}
	if err != nil || len(key) != ed25519.PrivateKeySize {
		return nil, errors.New("this job was started before, and a second start gives no result")
	}
	return key, nil
}

func (f folder) deliver(key ed25519.PrivateKey, d delivery) error {
	if d.Result != nil && d.Result.Replay != nil {
		d.Figures = *engine.FiguresOf(d.Result.Replay)
	}
	body, err := json.Marshal(d, exact)
	if err != nil {
		return err
	}
	return f.write(resultFile, append(ed25519.Sign(key, body), body...))
}

// receive returns the result of this very order and job. The id is empty if it was never learnt.
func (f folder) receive(o *order, id string) (*runner.Result, error) {
	content, err := f.read(resultFile)
	if err != nil {
		return nil, err
	}
	cut := min(len(content), ed25519.SignatureSize)
	signature, body := content[:cut], content[cut:]
	if len(o.PublicKey) != ed25519.PublicKeySize || !ed25519.Verify(o.PublicKey, body, signature) {
		return nil, errors.New("its result file is damaged, or was not written by it")
	}
	var d delivery
	if err := json.Unmarshal(body, &d, exact); err != nil {
		return nil, fmt.Errorf("its result file cannot be read: %w", err)
	}
	switch {
	case id != "" && d.JobID != id:
		return nil, fmt.Errorf("its result file is that of job %s", d.JobID)
	case d.Result == nil || d.Result.ManifestSHA256 != o.Claim.SHA256() || d.Result.Commit != o.Claim.Commit:
		return nil, errors.New("its result file is about another manifest or commit")
	}
	if d.Result.Replay != nil {
		*engine.FiguresOf(d.Result.Replay) = d.Figures
	}
	return d.Result, nil
}

// ownBinary returns the path of this program, and the digest of what is there now.
func ownBinary() (path, digest string, err error) {
	path, err = os.Executable()
	if err != nil {
		return "", "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return path, hex.EncodeToString(sum.Sum(nil)), err
}
