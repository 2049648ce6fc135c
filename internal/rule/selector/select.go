package selector

import "github.com/recheck/recheck/internal/text/document"

// Select returns the values of a document that the path leads to.
func (p Path) Select(root document.Value) []document.Value {
	values := []document.Value{root}
	for _, step := range p {
		var next []document.Value
		for _, value := range values {
			next = append(next, children(value, step)...)
		}
		values = next
	}
	return values
}

func children(v document.Value, step Step) []document.Value {
	switch kind := v.Kind(); {
	case kind == '{' && step.Kind == Wildcard:
		return v.Members()
	case kind == '[' && step.Kind == Wildcard:
		return v.List()
	case kind == '{' && step.Kind == Name && v.Get(step.Name).Exists():
		return []document.Value{v.Get(step.Name)}
	case kind == '[' && step.Kind == Index:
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
