package document

import "github.com/recheck/recheck/internal/selector"

// Select returns the values that path leads to.
func (v Value) Select(path selector.Path) []Value {
	values := []Value{v}
	for _, step := range path {
		var next []Value
		for _, value := range values {
			next = append(next, value.children(step)...)
		}
		values = next
	}
	return values
}

func (v Value) children(step selector.Step) []Value {
	switch kind := v.Kind(); {
	case kind == '{' && step.Kind == selector.Wildcard:
		return v.Members()
	case kind == '[' && step.Kind == selector.Wildcard:
		return v.List()
	case kind == '{' && step.Kind == selector.Name && v.Get(step.Name).Exists():
		return []Value{v.Get(step.Name)}
	case kind == '[' && step.Kind == selector.Index:
		items, index := v.List(), step.Index
		if index < 0 {
			index += len(items)
		}
		if index >= 0 && index < len(items) {
			return items[index : index+1]
		}
	}
	return nil
}
