package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/text/bytesize"
)

// fileFlag is a path given once. An empty one, as from an unset shell variable,
// must not pass for a flag that was left out.
type fileFlag struct{ path *string }

func (f fileFlag) Type() string   { return "FILE" }
func (f fileFlag) String() string { return *f.path }

func (f fileFlag) Set(path string) error {
	switch {
	case path == "":
		return errors.New("the path is empty")
	case *f.path != "":
		return errors.New("it is given twice")
	}
	*f.path = path
	return nil
}

// namedFlag collects NAME=VALUE pairs. A value may hold commas and equals signs.
type namedFlag struct {
	values *map[string]string
	noun   string
}

func (f namedFlag) Type() string   { return "NAME=" + f.noun }
func (f namedFlag) String() string { return "" }

func (f namedFlag) Set(pair string) error {
	name, value, _ := strings.Cut(pair, "=")
	name = strings.TrimPrefix(name, "@")
	if name == "" || value == "" {
		return fmt.Errorf("write it as %s", f.Type())
	}
	if _, repeated := (*f.values)[name]; repeated {
		return fmt.Errorf("%q is given twice", name)
	}
	if *f.values == nil {
		*f.values = map[string]string{}
	}
	(*f.values)[name] = value
	return nil
}

// limitFlag is a positive amount, which may be written as a size.
type limitFlag[T int | int64] struct {
	limit *T
	unit  string
}

func (f limitFlag[T]) Type() string   { return f.unit }
func (f limitFlag[T]) String() string { return "" }

func (f limitFlag[T]) Set(text string) error {
	n, ok := bytesize.Parse(text)
	if !ok || n < 1 || int64(T(n)) != n {
		return errors.New("write a positive whole number, such as 5000 or 64MiB")
	}
	*f.limit = T(n)
	return nil
}

// addLimitFlags adds a --max-LIMIT flag for each compare.LimitError's Limit.
func addLimitFlags(cmd *cobra.Command, limits *compare.Limits) {
	flags := cmd.Flags()
	flags.Var(limitFlag[int]{&limits.Depth, "N"}, "max-depth",
		fmt.Sprintf("limit on the nesting depth of JSON (default %d)", engine.DefaultDepth))
	flags.Var(limitFlag[int]{&limits.Members, "N"}, "max-members",
		fmt.Sprintf("limit on the members in a side (default %d)", engine.DefaultMembers))
	flags.Var(limitFlag[int64]{&limits.Bytes, "SIZE"}, "max-bytes",
		fmt.Sprintf("limit on the decompressed bytes in a side (default %s)", bytesize.Format(engine.DefaultBytes)))
	flags.Var(limitFlag[int]{&limits.Line, "SIZE"}, "max-line",
		fmt.Sprintf("limit on the length of a line that a rule applies to (default %s)", bytesize.Format(engine.DefaultLine)))
}

// withLimitHint names the flag to raise if err says that a limit was passed.
func withLimitHint(err error) error {
	if limit, ok := errors.AsType[*compare.LimitError](err); ok {
		return fmt.Errorf("%w; raise it with --max-%s", err, limit.Limit)
	}
	return err
}
