package record

import (
	"cmp"
	"crypto/sha256"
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

// Apply gives the review these judgements, and each file and number the latest that was made of its two versions.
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
	latest := map[[2]string]int{}
	for i, j := range judgements {
		latest[[2]string{j.PublishedSHA256, j.SHA256}] = i + 1
	}
	for _, n := range r.Numbers {
		printed, given := n.Digests()
		if i := max(latest[[2]string{printed, given}], latest[[2]string{printed, ""}]); i > 0 {
			n.Judgement = &judgements[i-1]
		}
	}
}

// Digests returns what stands for a number's two files in a judgement: the number as it is printed, and what the code gives for it.
// The judgement that a number is not the code's has only the first, and so holds whatever the code gives.
func (n *Number) Digests() (printed, given string) {
	digest := func(a, b string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(a+"\x00"+b))) }
	value := ""
	if source := cmp.Or(n.Source, n.Likely); source != nil {
		value = source.Value
	}
	return digest(n.ID, n.Text), digest(string(n.Class), value)
}

// IsNotTheCodes reports whether the reviewer judged that a number comes from elsewhere, as a quoted one does.
func (n *Number) IsNotTheCodes() bool { return n.Judgement != nil && n.Judgement.SHA256 == "" }

// Lapsed words the latest judgement of each file that no longer has one.
func (r *Review) Lapsed() (notes []string) {
	told := map[string]bool{}
	for _, f := range r.Files {
		told[f.File] = f.Judgement != nil
	}
	for _, n := range r.Numbers {
		told[n.ID] = n.Judgement != nil
	}
	for _, j := range slices.Backward(r.Judgements) {
		if !told[j.File] {
			told[j.File] = true
			notes = append(notes, fmt.Sprintf("A judgement of %s has lapsed, since a file changed. It is kept, and applies again if both come back. It said: %s", j.File, j.Why))
		}
	}
	return notes
}
