package dossier

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// codecheckVersion names the specification of codecheck.yml that is written here.
const codecheckVersion = "https://codecheck.org.uk/spec/config/2.0/"

// A CodecheckItem is one file of a CODECHECK manifest.
type CodecheckItem struct {
	File    string `yaml:"file"`
	Comment string `yaml:"comment,omitempty"`
}

type codecheckPerson struct {
	Name  string `yaml:"name"`
	ORCID string `yaml:"ORCID"`
}

type codecheckConfig struct {
	Version  string          `yaml:"version"`
	Manifest []CodecheckItem `yaml:"manifest"`
	Paper    struct {
		Title     string            `yaml:"title"`
		Authors   []codecheckPerson `yaml:"authors"`
		Reference string            `yaml:"reference"`
	} `yaml:"paper"`
	Codechecker []codecheckPerson `yaml:"codechecker"`
	Report      string            `yaml:"report"`
	Certificate string            `yaml:"certificate"`
	Summary     string            `yaml:"summary"`
	Repository  string            `yaml:"repository,omitempty"`
	CheckTime   string            `yaml:"check_time"`
}

var yamlDirective = lazyregexp.New(`(?m)^%YAML[ \t]+1\.\d+`)

// ListedByAuthors returns the files in the manifest of a repository's own codecheck.yml, which lies at a path.
func ListedByAuthors(file string) (items []CodecheckItem, err error) {
	saved, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var config struct {
		Manifest []CodecheckItem `yaml:"manifest"`
	}
	// CODECHECK allows any YAML from 1.1, and the library refuses a directive for another. A manifest reads the same in all.
	saved = yamlDirective().ReplaceAll(saved, []byte("%YAML 1.1"))
	if err := yaml.Unmarshal(saved, &config); err != nil {
		return nil, fmt.Errorf("the repository's %s cannot be read, so the results that it lists are not known: %w", CodecheckFile, err)
	}
	for _, item := range config.Manifest {
		if name := path.Clean(strings.ReplaceAll(item.File, `\`, "/")); item.File != "" && filepath.IsLocal(name) {
			items = append(items, CodecheckItem{name, item.Comment})
		}
	}
	return items, nil
}

const codecheckHeader = "%YAML 1.1\n---\n# Fill in the empty values, which only a person knows.\n"

// stageCodecheck adds codecheck.yml. One that a person has begun to fill in is kept, and the new one goes beside it.
// It returns those of the two that are as the earlier review wrote them.
func (w *Writer) stageCodecheck(r *record.Review) (untouched []string, err error) {
	const beside = "codecheck.new.yml"
	text, err := codecheck(r)
	if err != nil {
		return nil, err
	}
	name := CodecheckFile
	for _, file := range []string{CodecheckFile, beside} {
		saved, err := os.ReadFile(w.Path(file))
		if err != nil || w.Earlier == nil {
			continue
		}
		if written, _ := codecheck(w.Earlier); bytes.Equal(saved, written) {
			untouched = append(untouched, file)
		} else if file == CodecheckFile {
			name = beside
		}
	}
	return untouched, w.Staged.Write(name, text)
}

func codecheck(r *record.Review) ([]byte, error) {
	config := codecheckConfig{
		Version: codecheckVersion, Manifest: []CodecheckItem{}, Codechecker: []codecheckPerson{{}},
		Summary: fmt.Sprintf("%s (%s).", r.Summary(), r.Verdict), CheckTime: r.FinishedAt.Format(time.DateTime),
	}
	config.Paper.Authors = []codecheckPerson{{}}
	if strings.HasPrefix(r.Source, "https://") {
		config.Repository = r.Source
	}
	// The specification has a manifest's paths start at the file itself, and list only what was recreated.
	for _, f := range r.Results() {
		if f.SHA256 != "" {
			config.Manifest = append(config.Manifest, CodecheckItem{path.Join(outputsFolder, f.File), string(f.Class)})
		}
	}
	text := bytes.NewBufferString(codecheckHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(config), encoder.Close())
	return text.Bytes(), err
}
