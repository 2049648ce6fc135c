// Command replay is a small pipeline whose runs recheck compares. It finds the
// widest gap between primes in three stages, and leaves what real pipelines do:
// results, logs, timings, absolute paths, and digests that tie them together.
//
//	go run ./examples/replay INPUTS OUT
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

// A record is what stages.json says of one stage.
type record struct {
	Name      string  `json:"name"`
	Started   string  `json:"started"`
	Seconds   float64 `json:"seconds"`
	ExitCode  int     `json:"exit_code"`
	LogSHA256 string  `json:"log_sha256"`
}

func run(args []string, stdout io.Writer) error {
	if len(args) != 2 {
		return errors.New("usage: replay INPUTS OUT")
	}
	inputs, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	p := &pipeline{settings: filepath.Join(inputs, "range.json"), out: args[1], digests: map[string]string{}}
	if err := os.MkdirAll(p.out, 0o777); err != nil {
		return err
	}
	var records []record
	for _, stage := range []struct {
		name string
		run  func() (log string, err error)
	}{{"sieve", p.sieve}, {"gaps", p.gaps}, {"summary", p.summary}} {
		started := time.Now()
		log, err := stage.run()
		if err == nil {
			err = p.write(stage.name+".log", []byte(log))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		seconds := float64(time.Since(started).Microseconds()) / 1e6
		records = append(records, record{stage.name, started.Format(time.RFC3339), seconds, 0, p.digests[stage.name+".log"]})
		fmt.Fprintf(stdout, "PASS %s %.6f\n", stage.name, seconds)
	}
	fmt.Fprintf(stdout, "the widest gap below %d is %d, after %d\n", p.below, p.widest.Width, p.widest.After)
	return p.writeJSON("stages.json", records)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (p *pipeline) write(name string, content []byte) error {
	if filepath.Ext(name) == ".gz" {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		w.ModTime = time.Now() // as gzip does, so no two runs store the same bytes
		_, err := w.Write(content)
		if err := errors.Join(err, w.Close()); err != nil {
			return err
		}
		content = packed.Bytes()
	}
	p.digests[name] = digest(content)
	return os.WriteFile(filepath.Join(p.out, name), content, 0o666)
}

func (p *pipeline) writeJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return p.write(name, append(text, '\n'))
}
