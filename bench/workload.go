package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// writeFile streams a file, through gzip at a level if its name asks for it, and returns its SHA-256.
func writeFile(path string, level int, fill func(*bufio.Writer)) (digest string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	sink, finish := io.MultiWriter(file, h), func() error { return nil }
	if strings.HasSuffix(path, ".gz") {
		packer, _ := gzip.NewWriterLevel(sink, level)
		sink, finish = packer, packer.Close
	}
	w := bufio.NewWriter(sink)
	fill(w)
	err = errors.Join(w.Flush(), finish(), file.Close())
	return fmt.Sprintf("%x", h.Sum(nil)), err
}

// A replay is one run of a made-up simulation, in the shape of a published one:
// 105 files, of which 22 are gzipped JSON of 4 MB, with digests, times and paths.
type replay struct {
	dir  string
	seed uint64
	// repacked runs write what no exact digest binds in another layout.
	repacked bool
	err      error
}

const (
	stageCount  = 11
	packedCount = 22
	plainCount  = 69
)

const replayPolicy = `{
  "schema": "recheck.policy/v1",
  "require": [{"file": "stages.json", "at": "$[*].status", "equals": 0}],
  "links": [
    {"file": "stages.json", "at": "$[*].log", "target": "logs/{stage}.log"},
    {"file": "summary.json", "at": "$.totals", "target": "totals.json", "rebind": true}
  ],
  "roles": [{"file": "summary.json", "at": "$.read", "keys": {
    "{work}/out/packed/00.json.gz": "packed/00.json.gz", "{work}/out/plain/00.json": "plain/00.json"}}],
  "same": [{"places": [{"file": "stages.json", "at": "$[*].took"}, {"file": "@console", "match": " took (\\S+) s$"}]}],
  "vary": [
    {"file": "stages.json", "at": "$[*].took", "as": "duration"},
    {"file": "@console", "match": " took (\\S+) s$", "as": "duration"}
  ]
}`

func (r *replay) write(name string, level int, fill func(*bufio.Writer)) string {
	digest, err := writeFile(filepath.Join(r.dir, name), level, fill)
	r.err = errors.Join(r.err, err)
	return digest
}

func (r *replay) text(name, format string, args ...any) string {
	return r.write(name, 0, func(w *bufio.Writer) { fmt.Fprintf(w, format, args...) })
}

// samples writes a file of short rows and small records, the same in every run.
func (r *replay) samples(name string, seed uint64, n int, repacked bool) string {
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	states := []string{"idle", "moving", "bound", "lost"}
	level, row, record := 6, "[%d,[%d,%d],%d,%d]", `{"state":%q,"cell":%d,"seen":%t,"bin":"%d-%d","mass":%g}`
	if repacked {
		level, row, record = 3, "[%d, [%d, %d], %d, %d]", `{"bin": "%[4]d-%[5]d", "cell": %[2]d, "mass": %[6]g, "seen": %[3]t, "state": %[1]q}`
	}
	return r.write(name, level, func(w *bufio.Writer) {
		fmt.Fprint(w, `{"steps":[`)
		for i := range 3 * n {
			fmt.Fprintf(w, row+",", i, rng.IntN(30), rng.IntN(8), rng.IntN(4), 2*rng.IntN(2)-1)
		}
		fmt.Fprint(w, `null],"particles":[`)
		for range n {
			fmt.Fprintf(w, record+",", states[rng.IntN(4)], rng.IntN(60), rng.IntN(2) == 0, rng.IntN(8), rng.IntN(8), float64(rng.IntN(64))/32)
		}
		fmt.Fprint(w, "null]}\n")
	})
}

func (r *replay) make() error {
	var bound [2]string
	for i := range packedCount {
		if digest := r.samples(fmt.Sprintf("out/packed/%02d.json.gz", i), uint64(i), 34_000, r.repacked && i > 0); i == 0 {
			bound[0] = digest
		}
	}
	for i := range plainCount {
		if digest := r.samples(fmt.Sprintf("out/plain/%02d.json", i), uint64(i), 350, r.repacked && i > 0); i == 0 {
			bound[1] = digest
		}
	}
	rng := rand.New(rand.NewPCG(r.seed, 0))
	var stages, console, totals []string
	for i := range stageCount {
		log, took := r.text(fmt.Sprintf("out/logs/s%d.log", i), "stage %d converged\n", i), float64(rng.IntN(9000))/1000
		stages = append(stages, fmt.Sprintf(`{"stage":"s%d","status":0,"took":%.3f,"log":%q}`, i, took, log))
		console = append(console, fmt.Sprintf("s%d took %.3f s\n", i, took))
	}
	for _, i := range rng.Perm(40) {
		totals = append(totals, fmt.Sprintf(`"species %d":%d`, i, i*i))
	}
	r.text("console.txt", "%s", strings.Join(console, ""))
	r.text("out/stages.json", "[%s]", strings.Join(stages, ","))
	r.text("out/summary.json", `{"totals":%q,"read":{%q:%q,%q:%q}}`, r.text("out/totals.json", "{%s}", strings.Join(totals, ",")),
		r.dir+"/out/packed/00.json.gz", bound[0], r.dir+"/out/plain/00.json", bound[1])
	return r.err
}
