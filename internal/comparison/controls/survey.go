package controls

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// A surveyor fills in the evidence: what each rule selects in the reference, and where its links lead.
type surveyor struct{ *evidence }

func survey(ctx context.Context, session *engine.Session, report *engine.Report) (*evidence, error) {
	e := &evidence{
		ctx: ctx, session: session, policy: session.Policy(), members: session.Members(),
		inside: map[string][]string{}, patterns: map[string]*span.Pattern{},
		docs: map[string]*doc{}, columns: map[string][]string{},
		tolerances: map[string][]*mask{}, unordered: map[string]bool{}, otherwiseVaries: map[string]bool{},
		links: map[*rule][]*link{}, linksTo: map[string][]*link{}, linkAt: map[site]*link{}, pinned: map[string]bool{},
	}
	e.buffers.New = func() any { return new(bytes.Buffer) }
	e.names = slices.Clone(e.members)
	for _, member := range report.Members {
		if outer := tree.ArchiveOf(member.File); outer != "" {
			e.inside[outer] = append(e.inside[outer], member.File)
			e.names = append(e.names, member.File)
		}
	}
	var err error
	e.roots, err = roots.NewSet(session.Roots())
	if err != nil {
		return nil, err
	}
	e.rules, err = rulesOf(e.policy)
	if err != nil {
		return nil, err
	}
	s := &surveyor{e}
	if err := s.applyRules(ctx); err != nil {
		return nil, err
	}
	for _, r := range e.rules {
		if r.link != nil || r.role != nil {
			if err := s.findLinks(r); err != nil {
				return nil, err
			}
		}
	}
	for _, d := range e.docs {
		if d != nil {
			slices.SortFunc(d.targetFields, func(a, b site) int { return cmp.Compare(a.start, b.start) })
		}
	}
	s.pinTargets()
	return e, nil
}

// An application is a place of a rule, in one file.
type application struct {
	rule  *rule
	place *policy.Place
}

func (s *surveyor) applyRules(ctx context.Context) error {
	inFile := map[string][]application{}
	for _, r := range s.rules {
		for i := range r.places {
			for _, name := range s.filesOf(&r.places[i]) {
				a := application{r, &r.places[i]}
				inFile[name] = append(inFile[name], a)
				s.note(name, a)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inFile)) {
		err := cmp.Or(ctx.Err(), s.hold(name, inFile[name]))
		if errors.Is(err, errTooLarge) {
			s.docs[name] = nil
			for _, a := range inFile[name] {
				a.rule.unread = name
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// note records what must be known of a file's rules before it is read.
func (s *surveyor) note(name string, a application) {
	s.columns[name] = append(s.columns[name], a.place.Column...)
	switch r := a.rule; {
	case r.unordered != nil:
		s.columns[name] = append(s.columns[name], r.unordered.By...)
		s.unordered[name] = true
	case a.hasTolerance():
		s.tolerances[name] = append(s.tolerances[name], r.vary)
	case r.masks():
		s.otherwiseVaries[name] = true
	}
}

// readRuled reads a file that rules apply to, or an excerpt of it.
func (s *surveyor) readRuled(name string, applications []application) (*doc, error) {
	limit := maxRuled - s.held
	if s.mayExcerpt(name, applications) {
		d, err := s.readExcerpt(name)
		if !errors.Is(err, errTooLarge) {
			return d, err
		}
		limit = min(limit, maxPlain)
	}
	return docReader{s.evidence}.read(new(bytes.Buffer), name, limit)
}

// hold keeps a file in memory, with what its rules select, if there is room.
func (s *surveyor) hold(name string, applications []application) error {
	d, err := s.readRuled(name, applications)
	if err != nil {
		return err
	}
	before := s.selected
	// An every rule takes what the others leave.
	slices.SortStableFunc(applications, func(a, b application) int { return cmp.Compare(a.place.Every, b.place.Every) })
	for _, a := range applications {
		if err := s.apply(a.rule, a.place, d); err != nil {
			s.selected = before
			return err
		}
	}
	for _, l := range d.lists {
		l.rule.lists = append(l.rule.lists, l)
		if l.integer != nil && (l.rule.integer == nil || len(l.integer.text) > len(l.rule.integer.text)) {
			l.rule.integer = l.integer
		}
	}
	s.docs[name], s.held = d, s.held+len(d.text)
	s.selected += len(d.rows) * len(d.header)
	return nil
}

func (s *surveyor) compile(pattern string) (*span.Pattern, error) {
	var err error
	if s.patterns[pattern] == nil {
		s.patterns[pattern], err = span.Compile(pattern)
	}
	return s.patterns[pattern], err
}
