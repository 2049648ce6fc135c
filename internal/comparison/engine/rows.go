package engine

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/comparison/normal"
)

// A row is an unordered element that holds consistent tokens. It has no partner
// until one is found for it, and finding them all is graph isomorphism.
//
// So rows and tokens are first coloured by all that a renaming must preserve. If
// the sides' colours differ there is no renaming. If not, rows of one colour are
// paired, and only a pairing that was checked token by token counts as a match.
type row struct {
	normal.Row
	pair   *pair
	nodes  []*node
	colour uint64
	paired bool
}

// A node is a token of one side, and the rows that hold it.
type node struct {
	colour, next uint64
	rows         []*row
	visited      bool
}

// maxRounds bounds the colouring, which a long chain of tokens would prolong.
const maxRounds = 24

func colourOf(text string, parts ...uint64) uint64 {
	encoded := []byte(text)
	for _, part := range parts {
		encoded = binary.LittleEndian.AppendUint64(encoded, part)
	}
	sum := sha256.Sum256(encoded)
	return binary.LittleEndian.Uint64(sum[:])
}

// link makes the nodes of one side. A token that has a partner shares a colour with it alone.
func link(names renaming, side int, rows []*row) map[token]*node {
	nodes := map[token]*node{}
	for _, r := range rows {
		r.colour = colourOf(r.Class + r.pair.name)
		for _, t := range r.Tokens {
			key := token{t.Rule.Vary, t.Text}
			if nodes[key] == nil {
				nodes[key] = new(node)
				if partner, ok := names[side][key]; ok {
					nodes[key].colour = colourOf([2]string{t.Text, partner}[side])
				}
			}
			r.nodes, nodes[key].rows = append(r.nodes, nodes[key]), append(nodes[key].rows, r)
		}
	}
	return nodes
}

// refine colours each row by its tokens, then each token by its rows, and counts the rows' colours.
func refine(rows []*row, nodes map[token]*node) map[uint64]int {
	counts := map[uint64]int{}
	for _, r := range rows {
		parts := []uint64{r.colour}
		for _, n := range r.nodes {
			parts = append(parts, n.colour, uint64(slices.Index(r.nodes[:min(len(r.nodes), 64)], n)))
		}
		r.colour = colourOf("", parts...)
		counts[r.colour]++
		for place, n := range r.nodes {
			n.next += colourOf("", r.colour, uint64(place))
		}
	}
	for _, n := range nodes {
		n.colour, n.next = colourOf("", n.colour, n.next), 0
	}
	return counts
}

func matchRows(ctx context.Context, c *comparison, names renaming, rows [2][]*row) error {
	nodes := [2]map[token]*node{link(names, reference, rows[reference]), link(names, candidate, rows[candidate])}
	tied := slices.ContainsFunc(rows[reference], func(r *row) bool { return r.pair.results[reference].Tied })
	for round, colours := 0, 0; round < maxRounds && ctx.Err() == nil; round++ {
		counts := [2]map[uint64]int{refine(rows[reference], nodes[reference]), refine(rows[candidate], nodes[candidate])}
		if !tied && raiseUncoloured(c, rows, counts) {
			return nil
		}
		if round > 0 && len(counts[reference]) == colours {
			break
		}
		colours = len(counts[reference])
	}
	m := matcher{names, nodes[candidate], map[uint64][]*row{}}
	for _, r := range rows[candidate] {
		m.free[r.colour] = append(m.free[r.colour], r)
	}
	for _, start := range rows[reference] {
		if stuck := m.pairFrom(start); stuck != nil && !c.disabled(Check(KindRenaming)) {
			return fmt.Errorf("%s: the tokens of %s are too much alike to tell whether one renaming fits; group the unordered elements with \"by\"",
				stuck.pair.name, stuck.Tokens[0].Rule.Name)
		}
	}
	return ctx.Err()
}

// raiseUncoloured reports a row of each side whose colour the other side has fewer of.
func raiseUncoloured(c *comparison, rows [2][]*row, counts [2]map[uint64]int) bool {
	var odd [2]*row
	for side := range odd {
		at := slices.IndexFunc(rows[side], func(r *row) bool { return counts[side][r.colour] > counts[1-side][r.colour] })
		if at < 0 {
			return false
		}
		odd[side] = rows[side][at]
	}
	a, b := odd[reference].Tokens[0], odd[candidate].Tokens[0]
	f := findingAt(KindRenaming, odd[reference].pair.name, a.Rule, a.Position)
	f.Message = "no one-to-one renaming of the tokens makes the unordered elements equal"
	f.Reference, f.Candidate = normal.Value{Text: []byte(a.Text)}.String(), normal.Value{Text: []byte(b.Text)}.String()
	odd[reference].pair.differs = true
	c.raise(f)
	return true
}

type matcher struct {
	names renaming
	// nodes and free are the candidate's tokens, and its rows by colour.
	nodes map[token]*node
	free  map[uint64][]*row
}

// pairFrom pairs a row of the reference, and then all that share tokens with it,
// whose choice it has narrowed. It returns a row for which there is no partner.
func (m *matcher) pairFrom(start *row) *row {
	for queue := []*row{start}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if r.paired {
			continue
		}
		if !m.pair(r) {
			return r
		}
		for _, n := range r.nodes {
			if !n.visited {
				n.visited, queue = true, append(queue, n.rows...)
			}
		}
	}
	return nil
}

func (m *matcher) pair(r *row) bool {
	m.free[r.colour] = dropPaired(m.free[r.colour])
	choices := m.free[r.colour]
	for _, t := range r.Tokens {
		partner, ok := m.names[reference][token{t.Rule.Vary, t.Text}]
		if n := m.nodes[token{t.Rule.Vary, partner}]; ok && n != nil {
			n.rows = dropPaired(n.rows)
			if len(n.rows) < len(choices) {
				choices = n.rows
			}
		}
	}
	at := slices.IndexFunc(choices, func(other *row) bool { return m.fits(r, other) })
	if at < 0 {
		return false
	}
	r.paired, choices[at].paired = true, true
	for i, t := range r.Tokens {
		if m.names.join(t.Rule.Vary, [2]string{t.Text, choices[at].Tokens[i].Text}) != "" {
			return false
		}
	}
	return true
}

func dropPaired(rows []*row) []*row {
	for len(rows) > 0 && rows[0].paired {
		rows = rows[1:]
	}
	return rows
}

func (m *matcher) fits(r, other *row) bool {
	return !other.paired && other.colour == r.colour && other.pair == r.pair && other.Class == r.Class &&
		slices.EqualFunc(r.Tokens, other.Tokens, func(a, b normal.Token) bool {
			return a.Rule == b.Rule && m.names.conflict(a.Rule.Vary, [2]string{a.Text, b.Text}) == ""
		})
}
