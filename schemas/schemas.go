// Package schemas holds the JSON Schemas of the files that recheck reads and writes.
package schemas

import _ "embed" // for the schema below

//go:generate go run ../tools/genschema policy.schema.json

// Policy is the JSON Schema of a policy.
//
//go:embed policy.schema.json
var Policy string
