package plan

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/document"
)

// This file reads and writes plan.json.

// Schema names the JSON form of a Plan.
const Schema = "recheck.plan/v1"

// Bytes returns the plan's file.
func (p *Plan) Bytes() ([]byte, error) {
	type step struct {
		Command []string `json:"command"`
		Folder  string   `json:"folder"`
		Because string   `json:"because"`
	}
	file := struct {
		Schema string `json:"schema"`
		Steps  []step `json:"steps"`
	}{Schema: Schema}
	for _, s := range p.Steps {
		file.Steps = append(file.Steps, step{s.Command, s.Folder, s.Because})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(file)
	return text.Bytes(), err
}

// Read takes a plan back. Its error names every problem, each with its line.
func Read(file string, commit *experiment.Commit) (*Plan, error) {
	saved, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(file, saved)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	root.Only("$schema", "schema", "steps")
	root.Need("schema").OneOf(Schema)
	steps := root.Need("steps")
	p := &Plan{Steps: document.Each(steps, func(v document.Value) Step { return readStep(v, commit) })}
	if steps.Kind() == '[' && len(p.Steps) == 0 {
		steps.Problemf("must have at least one step")
	}
	return p, doc.Err()
}

func readStep(v document.Value, commit *experiment.Commit) Step {
	v.Only("command", "folder", "because")
	command := v.Need("command")
	step := Step{Step: experiment.Step{Command: document.Each(command, document.Value.Text), Folder: "."}, Because: "the reviewer's plan has it"}
	if command.Kind() == '[' && (len(step.Command) == 0 || step.Command[0] == "") {
		command.Problemf("must start with a program")
	}
	if because := v.Optional("because").Text(); because != "" {
		step.Because = because
	}
	folder := v.Optional("folder")
	step.Folder = path.Clean(strings.ReplaceAll(folder.Text(), `\`, "/"))
	if !fs.ValidPath(step.Folder) || !commit.HasFolder(step.Folder) {
		folder.Problemf("%q is no folder of the repository; paths start at its top", folder.Text())
	}
	return step
}
