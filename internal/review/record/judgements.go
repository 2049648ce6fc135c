package record

import (
	"fmt"
	"path"
	"slices"
)

func (j *Judgement) appliesTo(f *File) bool {
	return j.PublishedSHA256 == f.PublishedSHA256 && j.SHA256 == f.SHA256 && f.SHA256 != ""
}

// NeedsLook reports whether recheck has left a file for a person to judge, with nothing else in the way.
func (f *File) NeedsLook() bool {
	inOtherFormat := f.MadeAs != "" && path.Ext(f.MadeAs) != path.Ext(f.File)
	return f.Class == Unchecked && (f.Look != "" || inOtherFormat && f.Obstacle == nil)
}

// IsOpen reports whether a file has two versions that were not measured to agree, so that a judgement can settle it.
func (f *File) IsOpen() bool {
	return f.SHA256 != "" && f.PublishedSHA256 != "" && (f.Class == Different || f.Class == Unstable || f.Class == Unchecked)
}

// AllJudgements returns every judgement in the review, also those that only its files hold.
func (r *Review) AllJudgements() []Judgement {
	all := slices.Clone(r.Judgements)
	for _, f := range r.Files {
		if f.Judgement == nil {
			continue
		}
		j := *f.Judgement
		if j.File == "" {
			j.File = f.File
		}
		if !slices.Contains(all, j) {
			all = append(all, j)
		}
	}
	return all
}

// Apply gives the review these judgements, and each file the latest that was made of its two versions.
func (r *Review) Apply(judgements []Judgement) {
	r.Judgements = judgements
	for _, f := range r.Files {
		for i := range judgements {
			// Another file with the same two contents shows the same. A word on the file itself comes first.
			if j := &judgements[i]; j.appliesTo(f) && (j.File == f.File || f.Judgement == nil || f.Judgement.File != f.File) {
				f.Judgement = j
			}
		}
	}
}

// Lapsed words the latest judgement of each file that no longer has one.
func (r *Review) Lapsed() (notes []string) {
	told := map[string]bool{}
	for _, f := range r.Files {
		told[f.File] = f.Judgement != nil
	}
	for _, j := range slices.Backward(r.Judgements) {
		if !told[j.File] {
			told[j.File] = true
			notes = append(notes, fmt.Sprintf("A judgement of %s has lapsed, since a file changed. It is kept, and applies again if both come back. It said: %s", j.File, j.Why))
		}
	}
	return notes
}
