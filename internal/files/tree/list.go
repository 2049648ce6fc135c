package tree

import (
	"errors"
	"io"
	"strings"
)

// listArchive lists what an archive holds at inner. Bad names and repeats
// count wherever they are, since other readers could resolve them into inner.
func listArchive(open opener, format Format, inner string, limits Limits) (*Tree, error) {
	inner, err := cleanInner(inner)
	if err != nil {
		return nil, err
	}
	l, c := listing{limits: limits}, newCensus(limits)
	a, err := openArchive(open, format, true, limits)
	if err == nil {
		err = a.walk(func(m member) error { return l.addMember(c, inner, m) })
	} else {
		a = &archive{}
	}
	if defect, ok := errors.AsType[*Defect](err); ok {
		l.defects, err = append(l.defects, defect), nil
	}
	isFolder, found := c.folders[inner]
	if err == nil && !found && len(l.defects) == 0 {
		err = c.missing(inner)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	t := l.tree()
	t.single, t.closers = found && !isFolder, []io.Closer{a}
	return t, nil
}

func (l *listing) addMember(c *census, inner string, m member) error {
	err := c.admit(&m)
	if defect, ok := errors.AsType[*Defect](err); ok {
		if name, inside := strings.CutPrefix(defect.Name, inner+"/"); inside && defect.Kind == Repeated {
			defect.Name = name
		}
		return l.reject(defect)
	}
	name, wanted := within(inner, m)
	switch {
	case err != nil || !wanted || m.mode.IsDir():
		return err
	case m.hardLink:
		return l.reject(&Defect{Kind: HardLink, Name: name, Message: "is a hard link; pack the archive with tar --hard-dereference"})
	case !m.mode.IsRegular():
		return l.reject(irregular(name, m.mode))
	}
	return l.add(name, m.size, m.open)
}
