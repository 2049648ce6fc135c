package review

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

	"github.com/recheck/recheck/internal/text/document"
)

// codecheckVersion names the specification of codecheck.yml that is written here.
const codecheckVersion = "https://codecheck.org.uk/spec/config/2.0/"

type codecheckItem struct {
	File    string `yaml:"file,omitempty"`
	Comment string `yaml:"comment,omitempty"`
}

type codecheckPerson struct {
	Name  string `yaml:"name"`
	ORCID string `yaml:"ORCID"`
}

type codecheckConfig struct {
	Version  string          `yaml:"version"`
	Manifest []codecheckItem `yaml:"manifest"`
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

// listedByAuthors returns the files in the manifest of the repository's own codecheck.yml.
func listedByAuthors(p *paper) (names []string, err error) {
	if !p.has(codecheckFile) {
		return nil, nil
	}
	saved, err := document.ReadFile(p.path(codecheckFile))
	if err != nil {
		return nil, err
	}
	var config struct {
		Manifest []codecheckItem `yaml:"manifest"`
	}
	if err := yaml.Unmarshal(saved, &config); err != nil {
		return nil, fmt.Errorf("the repository's %s cannot be read, so the results that it lists are not known: %w", codecheckFile, err)
	}
	for _, item := range config.Manifest {
		if name := path.Clean(strings.ReplaceAll(item.File, `\`, "/")); item.File != "" && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

const codecheckHeader = "%YAML 1.1\n---\n# Fill in the empty values, which only a person knows.\n"

// writeCodecheck writes the dossier's codecheck.yml. One that a person has begun to fill in is kept, and the new one goes beside it.
func (d Dossier) writeCodecheck(r, earlier *Review) error {
	text, err := r.codecheck()
	if err != nil {
		return err
	}
	path := d.Path(codecheckFile)
	if saved, err := os.ReadFile(path); err == nil && earlier != nil {
		if untouched, _ := earlier.codecheck(); !bytes.Equal(saved, untouched) {
			path = d.Path("codecheck.new.yml")
		}
	}
	return os.WriteFile(path, text, 0o644)
}

func (r *Review) codecheck() ([]byte, error) {
	config := codecheckConfig{
		Version: codecheckVersion, Codechecker: []codecheckPerson{{}},
		Summary: fmt.Sprintf("%s (%s).", r.Summary(), r.Verdict), CheckTime: r.FinishedAt.Format(time.DateTime),
	}
	config.Paper.Authors = []codecheckPerson{{}}
	if strings.HasPrefix(r.Source, "https://") {
		config.Repository = r.Source
	}
	// The specification has a manifest's paths start at the file itself, and list only what was recreated.
	for _, f := range r.Results() {
		if f.SHA256 != "" {
			config.Manifest = append(config.Manifest, codecheckItem{path.Join(outputsFolder, f.File), string(f.Class)})
		}
	}
	if config.Manifest == nil {
		config.Manifest = []codecheckItem{{Comment: "No published file was regenerated."}}
	}
	text := bytes.NewBufferString(codecheckHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(config), encoder.Close())
	return text.Bytes(), err
}
