package normal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/selector"
)

// An objectReader writes one object. It comes back to members later if a link
// inside them needs a field that may follow, or if their order matters to a rule:
// then they are met in the order of their keys, which no layout changes.
type objectReader struct {
	*valueReader
	active  []cursor
	roles   *roleKeys
	open    strictjson.Open
	taken   []bool // for each cursor, whether it found its key
	members int
	scope   map[string]*string
	fields  []string
	defers  bool
	later   []deferred
}

type deferred struct {
	key, normalKey string
	mark           strictjson.Mark
	children       []cursor
}

func (r *valueReader) object(active []cursor, role int) error {
	if len(active) == 0 && r.exposed == nil {
		return r.objectWithoutCursors()
	}
	o := objectReader{valueReader: r, active: active, roles: r.roleKeys(role), taken: make([]bool, len(active))}
	for _, c := range active {
		step, goesOn := r.nextStep(c)
		if rule := r.Rules[c.rule]; goesOn && !r.quiet {
			o.fields = append(o.fields, rule.fields...)
			o.defers = o.defers || len(rule.fields) > 0 || step.Kind == selector.Wildcard && rule.ordered()
		}
	}
	if len(o.fields) > 0 {
		o.scope = map[string]*string{}
		r.scopes = append(r.scopes, o.scope)
		defer func() { r.scopes = r.scopes[:len(r.scopes)-1] }()
	}
	o.open = r.form.BeginObject()
	if err := r.scanner.Object(o.member); err != nil {
		return err
	}
	if err := o.comeBack(); err != nil {
		return err
	}
	r.form.EndObject(o.open)
	for i, c := range active {
		if step, goesOn := r.nextStep(c); goesOn && step.Kind != selector.Wildcard && !o.taken[i] {
			r.lacks(c)
		}
	}
	if o.members == 0 {
		r.refuseExposed()
	}
	o.roles.checkComplete()
	return nil
}

// objectWithoutCursors writes an object that only an every rule reaches. That raises no faults, so it needs no path.
func (r *valueReader) objectWithoutCursors() error {
	open := r.form.BeginObject()
	err := r.scanner.Object(func(key []byte) error {
		r.form.Key(open, key)
		return r.value(nil)
	})
	if err == nil {
		r.form.EndObject(open)
	}
	return err
}

func (o *objectReader) member(keyText []byte) error {
	o.members++
	key, base := string(keyText), len(o.cursors)
	defer func() { o.cursors = o.cursors[:base] }()
	for i, c := range o.active {
		if step, goesOn := o.nextStep(c); goesOn && step == selector.Key(key) {
			o.taken[i] = true
		}
	}
	var normalKey string
	o.cursors, normalKey = o.roles.descend(o.descend(o.cursors, o.active, selector.Key(key), 0), key)
	children := o.cursors[base:]
	if slices.Contains(o.fields, key) {
		if err := o.noteField(key); err != nil {
			return err
		}
	}
	if o.defers && len(children) > 0 {
		o.later = append(o.later, deferred{key, normalKey, o.scanner.Mark(), slices.Clone(children)})
		return o.scanner.Skip()
	}
	return o.write(key, normalKey, children)
}

func (o *objectReader) write(key, normalKey string, children []cursor) error {
	o.form.Key(o.open, []byte(normalKey))
	o.path = append(o.path, selector.Key(key))
	err := o.value(children)
	o.path = o.path[:len(o.path)-1]
	return err
}

// noteField looks at a value that a link's target may name. Only a string or a number can.
func (o *objectReader) noteField(key string) error {
	o.scope[key] = nil
	kind, err := o.scanner.Peek()
	if kind != strictjson.String && kind != strictjson.Number {
		return err
	}
	mark := o.scanner.Mark()
	written, err := o.scanner.Scalar()
	if err != nil {
		return err
	}
	o.scope[key] = new(string(scalarValue(written, &o.text).Text))
	return o.scanner.Seek(mark)
}

func (o *objectReader) comeBack() error {
	end := o.scanner.Mark()
	slices.SortFunc(o.later, func(a, b deferred) int { return cmp.Compare(a.normalKey, b.normalKey) })
	for _, d := range o.later {
		if err := o.scanner.Seek(d.mark); err != nil {
			return err
		}
		if err := o.write(d.key, d.normalKey, d.children); err != nil {
			return err
		}
	}
	return o.scanner.Seek(end)
}

// roleKeys checks the keys of an object against a roles rule. It may be nil.
type roleKeys struct {
	*valueReader
	rule int
	// index finds a role by its key on this side; windows, by that key with / for \.
	index, windows map[string]int
	seen           []bool
}

func (r *valueReader) roleKeys(rule int) *roleKeys {
	if rule == none {
		return nil
	}
	keys := r.Rules[rule].roleKeys
	k := &roleKeys{valueReader: r, rule: rule, index: map[string]int{}, windows: map[string]int{}, seen: make([]bool, len(keys))}
	for i, key := range keys {
		isWindows := false
		filled, _ := key.template.Fill(func(name string) (string, bool) {
			path, ok := r.Roots.Path(name)
			isWindows = isWindows || roots.IsWindows(path)
			return path, ok
		})
		k.index[filled] = i
		if isWindows {
			k.windows[strings.ReplaceAll(filled, `\`, "/")] = i
		}
	}
	return k
}

// descend adds the cursor for a key's digest, and returns the key as the policy
// writes it. A key that only looks like that is not a role, and so is a fault.
func (k *roleKeys) descend(dst []cursor, key string) ([]cursor, string) {
	if k == nil {
		return dst, key
	}
	i, ok := k.index[key]
	if !ok {
		i, ok = k.windows[strings.ReplaceAll(key, `\`, "/")]
	}
	if !ok || k.seen[i] {
		k.path = append(k.path, selector.Key(key))
		k.fault(k.rule, Role, "is not one of the keys that the rule lists, or repeats one")
		k.path = k.path[:len(k.path)-1]
		return dst, key
	}
	k.seen[i] = true
	rule := k.Rules[k.rule]
	if rule.roleKeys[i].text != key {
		k.trace(&k.result.Traces.Relocated, []byte(key))
	}
	return append(dst, cursor{k.rule, len(rule.path) + 1, rule.roleKeys[i].target}), rule.roleKeys[i].text
}

func (k *roleKeys) checkComplete() {
	if k == nil {
		return
	}
	for i, seen := range k.seen {
		if !seen {
			k.fault(k.rule, Role, "lacks the key %q, with this side's roots filled in", k.Rules[k.rule].roleKeys[i].text)
		}
	}
}
