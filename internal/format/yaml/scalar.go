package yaml

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	integer = lazyregexp.New(`^[-+]?(?:0b[01]+|0o?[0-7]+|0x[0-9a-fA-F]+|0|[1-9]\d*)$`)
	float   = lazyregexp.New(`^(?:(-)|\+)?0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)

	constants = map[string]string{
		"!!bool true": "true", "!!bool false": "false",
		"!!float .nan": "NaN", "!!float .inf": "Infinity", "!!float +.inf": "Infinity", "!!float -.inf": "-Infinity",
	}
	// oldBooleans are Booleans in YAML 1.1, which R and PyYAML read, and strings in 1.2.
	// So each equals neither, but only itself.
	oldBooleans = []string{"yes", "no", "on", "off"}
)

// scalar returns a scalar as JSON, and the tag that must stay with it, if any.
func scalar(n *yaml.Node) (tag string, text []byte) {
	tag, lower := n.ShortTag(), strings.ToLower(n.Value)
	plain, quoted := n.Style == 0, strictjson.AppendQuoted(nil, []byte(n.Value))
	digits := strings.ReplaceAll(n.Value, "_", "")
	switch {
	case tag == "!!null" && (lower == "" || lower == "~" || lower == "null"):
		return "", []byte("null")
	case constants[tag+" "+lower] != "":
		return "", []byte(constants[tag+" "+lower])
	// The library takes an integer of more than 64 bits for a float.
	case (tag == "!!int" || tag == "!!float" && plain) && integer().MatchString(digits):
		value, _ := new(big.Int).SetString(digits, 0) // The pattern admits only what it reads.
		return "", value.Append(nil, 10)
	case tag == "!!float" && strings.ContainsAny(digits, "0123456789") && float().MatchString(digits):
		parts := float().FindStringSubmatch(digits)
		return "", []byte(parts[1] + cmp.Or(parts[2], "0") + "." + cmp.Or(parts[3], "0") + parts[4])
	case tag == "!!str" && plain && slices.Contains(oldBooleans, lower):
		return "!!bool", quoted
	case tag == "!!str", tag == "!!timestamp" && plain:
		return "", quoted
	case tag == "!!binary":
		return tag, strictjson.AppendQuoted(nil, []byte(strings.Join(strings.Fields(n.Value), "")))
	}
	return tag, quoted
}
