package draft

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

var shapeSeed = maphash.MakeSeed()

func inOrder(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

// partners gives, by run, the index of the element that stands for each of the
// first run's, or -1. shuffled says that only their order keeps them apart.
func (a *aligner) partners(arrays []*node) (partners [][]int, shuffled bool) {
	// By exact values first: records that differ only in their times may be data.
	var first [2][]uint64
	shapes := func(run int, blurred bool) []uint64 {
		return mapped(arrays[run].children, func(n *node) uint64 { return a.shape(n, run, "", blurred) })
	}
	partners = [][]int{inOrder(len(arrays[0].children))}
	for run := 1; run < len(arrays); run++ {
		found := partners[0]
		for i, blurred := range []bool{false, true} {
			if arrays[run] == arrays[0] {
				break
			}
			if first[i] == nil {
				first[i] = shapes(0, blurred)
			}
			var lost int
			found, lost = pairUp(first[i], shapes(run, blurred))
			if lost == 0 {
				break
			}
		}
		sameLength := len(arrays[run].children) == len(arrays[0].children)
		shuffled = shuffled || sameLength && !slices.IsSorted(found)
		partners = append(partners, found)
	}
	return partners, shuffled && every(arrays, func(n *node) bool { return len(n.children) == len(arrays[0].children) })
}

// pairUp pairs equal shapes in order of occurrence, and then what is left over.
// lost counts the elements of a that have no equal partner.
func pairUp(a, b []uint64) (partners []int, lost int) {
	waiting := map[uint64][]int{}
	for j, shape := range b {
		waiting[shape] = append(waiting[shape], j)
	}
	taken := make([]bool, len(b))
	misplaced := 0
	for i, shape := range a {
		if i >= len(b) || b[i] != shape {
			misplaced++
		}
		if queue := waiting[shape]; len(queue) > 0 {
			partners, waiting[shape], taken[queue[0]] = append(partners, queue[0]), queue[1:], true
		} else {
			partners, lost = append(partners, -1), lost+1
		}
	}
	if len(a) == len(b) && (misplaced <= lost || 2*lost > len(a)) {
		return inOrder(len(a)), lost
	}
	free := 0
	for i := range partners {
		for free < len(b) && taken[free] {
			free++
		}
		if partners[i] < 0 && free < len(b) {
			partners[i], taken[free] = free, true
		}
	}
	return partners, lost
}

// shape hashes a value. If blurred, it leaves out what may turn out to vary.
func (a *aligner) shape(n *node, run int, key string, blurred bool) uint64 {
	sum := uint64(n.kind)
	for i, child := range n.children {
		if n.kind == strictjson.Array {
			sum = maphash.Comparable(shapeSeed, [2]uint64{sum, a.shape(child, run, key, blurred)})
			continue
		}
		key := n.keys[i]
		sum += maphash.Comparable(shapeSeed, [2]uint64{maphash.String(shapeSeed, key), a.shape(child, run, key, blurred)})
	}
	text := n.text
	switch {
	case blurred && n.kind == strictjson.Number && a.isTimeKey(key):
		text = ""
	case blurred && n.kind == strictjson.String && isText(strings.ReplaceAll(text, "\n", "")):
		text = a.blur(text, run, key)
	}
	return sum ^ maphash.String(shapeSeed, text)
}

func (a *aligner) blur(text string, run int, key string) string {
	var blurred strings.Builder
	tokens := lex(text, a.roots[run])
	for i, t := range tokens {
		piece := text[t.start:t.end]
		switch {
		case t.kind == repeat:
			piece = piece[:1]
		case t.kind == number && len(tokens) == 1 && a.isTimeKey(key),
			t.kind == number && labelOf(text, tokens, i).saysTime(),
			t.kind == quantity, t.kind == rootPath,
			t.kind == formed && (t.form.kind == moment || t.form.kind == period),
			t.kind != number && looksRandom(piece) && !a.isStable(piece):
			piece = "\x00"
		}
		blurred.WriteString(piece)
	}
	return blurred.String()
}

func (a *aligner) isTimeKey(key string) bool {
	says, known := a.timeKeys[key]
	if !known {
		says = nameOf(key).saysTime()
		a.timeKeys[key] = says
	}
	return says
}

func looksRandom(text string) bool {
	return len(text) >= minID && strings.ContainsAny(text, "0123456789")
}

// isStable reports whether every run of the member has this token somewhere.
func (a *aligner) isStable(text string) bool {
	if a.stable == nil {
		seenIn := map[string]int{}
		a.stable = map[string]bool{}
		for run, top := range a.member.values {
			top.walk(func(n *node) {
				if n.kind != strictjson.String || strings.ContainsRune(n.text, 0) || !utf8.ValidString(n.text) {
					return
				}
				for _, t := range lex(n.text, nil) {
					if piece := n.text[t.start:t.end]; looksRandom(piece) && seenIn[piece] == run {
						seenIn[piece]++
						a.stable[piece] = run+1 == len(a.runs)
					}
				}
			})
		}
	}
	return a.stable[text]
}

// proposeOrder frees the order of an array or table, or of some kinds of line. It reports whether it could.
func (a *aligner) proposeOrder(arrays []*node, partners [][]int, at selector.Path, seen bool) bool {
	rule := policy.Unordered{Place: policy.Place{File: []string{a.member.name}}}
	switch a.member.view {
	case asJSON:
		rule.Place = a.member.place(at)
		rule.By = writers(arrays[0], partners)
	case asLines:
		var ok bool
		rule.Match, ok = movedLines(arrays, partners)
		if !ok {
			return false
		}
	}
	if slices.ContainsFunc(a.orders, func(o policy.Unordered) bool { return o.File[0] == a.member.name && slices.Equal(o.At, rule.At) }) {
		a.dropBy(rule)
		return true
	}
	rule.Why = "go test runs packages and parallel tests side by side"
	for run, found := range partners {
		if i := firstMoved(found); seen && i >= 0 {
			rule.Why = fmt.Sprintf("seen in another order: number %d of run 1 is number %d of run %d", i+1, found[i]+1, run+1)
			break
		}
	}
	if !isGoTest(a.member) {
		a.note(Review, describe(rule.Place), "the order differs and is left free; drop the unordered rule if the order is a result")
	}
	a.orders = append(a.orders, rule)
	return true
}

// dropBy loosens an earlier rule for the same arrays if its groups do not fit this one.
func (a *aligner) dropBy(rule policy.Unordered) {
	for i, earlier := range a.orders {
		if earlier.File[0] == rule.File[0] && slices.Equal(earlier.At, rule.At) && !slices.Equal(earlier.By, rule.By) {
			a.orders[i].By = nil
		}
	}
}

func firstMoved(partners []int) int {
	for i, j := range partners {
		if i != j {
			return i
		}
	}
	return -1
}

// writers returns the fields that say whose record each is, if every run keeps
// the order of one writer's records.
func writers(array *node, partners [][]int) []string {
	var by []string
	for _, record := range array.children {
		for i, key := range record.keys {
			if namesWriter(key) && record.children[i].isScalar() && !slices.Contains(by, key) {
				by = append(by, key)
			}
		}
	}
	for _, found := range partners {
		last := map[string]int{}
		for i, record := range array.children {
			writer := ""
			for _, key := range by {
				if value := record.get(key); value != nil {
					writer += key + "\x00" + value.text + "\x00"
				}
			}
			if found[i] < last[writer] {
				return nil
			}
			last[writer] = found[i]
		}
	}
	return by
}
