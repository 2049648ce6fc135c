// Package policy reads, validates and writes the recheck.policy/v1 format.
//
// A policy is closed. It lists the members of a replay, what must hold inside
// each side, and every difference that two honest runs may have. Whatever it
// does not name is compared.
//
// Errors and findings name a rule by its list and its index from zero, as in
// "vary[2]" or "same[0].places[1]".
package policy

import "encoding/json"

// Schema is the value of a policy file's "schema" key.
const Schema = "recheck.policy/v1"

// A Policy declares how two runs are compared. The zero Policy takes the
// reference's inventory as the boundary and allows no difference but layout.
type Policy struct {
	// Files lists every member. A name that starts with @ lives outside the
	// tree. If Files is nil, the reference's inventory is the boundary.
	Files []string
	// Formats maps a name or a glob to its format. An exact name wins.
	Formats map[string]Format

	Skip      []Skip
	Require   []Require
	Same      []Same
	Links     []Link
	Roles     []Role
	Vary      []Vary
	Unordered []Unordered

	origin *origin // nil unless the policy was parsed
}

// A Place selects an ordered list of values. File, At and Column stand for each
// of their items in turn.
type Place struct {
	// File holds members, or globs over the boundary. FILE//name reaches into a
	// member whose format is Tar or Zip.
	File []string
	// At holds RFC 9535 paths of names, indices and wildcards.
	At []string
	// Column holds the names of a table's columns.
	Column []string
	// Match is an RE2 pattern. It narrows each line of the file, or each string
	// selected so far, to the group "value", or the only group, of every match.
	Match string
	// Every is EveryNumber, or is empty. It selects each number of the file that no other rule does,
	// also inside text. It stands alone, in a Vary with Abs or Rel.
	Every string
	// Count, unless zero, is how many values there must be in each file.
	Count int
	// Optional lets a wildcard's elements lack the field. Under a tolerance
	// it also admits missing values, such as NaN, which equal only themselves.
	Optional bool
}

// EveryNumber is the one value of Place.Every.
const EveryNumber = "number"

// Skip puts the files that match a glob outside the boundary.
type Skip struct {
	File []string
	Why  string
}

// Require fixes the values of a place. Exactly one of Equals and Values is set.
type Require struct {
	Place
	// Equals is the JSON literal that every value must equal.
	Equals json.RawMessage
	// Values is the whole list that the place must select.
	Values []json.RawMessage
	Why    string
}

// Same demands that its places select equal lists, before any masking.
type Same struct {
	Places []Place
	Why    string
}

// A Link demands that each value is the digest of another member's raw bytes.
type Link struct {
	Place
	// Target is a member of the same side. {name} stands for a named group of
	// Match, else for that field of the nearest enclosing object that has it.
	Target string
	// Digest is SHA256 if empty.
	Digest Digest
	// Encoding is Hex if empty.
	Encoding Encoding
	// Rebind masks the value, so that the target's bytes may differ in the ways
	// that the policy allows.
	Rebind bool
	Why    string
}

// A Role demands an object that maps paths to the SHA-256 of members.
type Role struct {
	Place
	// Keys maps each key of the object to its target member. {name} in a key
	// stands for that side's root of this name.
	Keys map[string]string
	// Rebind masks the digests too, and not only the roots in the keys.
	Rebind bool
	Why    string
}

// Vary masks the values of a place, once they are shown to be of a kind.
type Vary struct {
	Place
	As Kind
	// Abs and Rel bound a Number: |candidate − reference| ≤ Abs + Rel × |reference|.
	// If both are empty, any number is admitted.
	Abs, Rel json.Number
	// Layout is the strftime layout of a Timestamp. If empty, it is ISO 8601.
	Layout string
	// Pattern is the RE2 pattern that a Token must wholly match.
	Pattern string
	// Consistent admits only one one-to-one renaming of all the Tokens selected.
	Consistent bool
	// Level is how far each channel may differ under Pixels, of 255.
	Level json.Number
	// Root is the name of the root that a rule of kind Root masks.
	Root string
	Why  string
}

// Unordered lets the elements of an array, or without At the lines of a file,
// come in any order. With Match, only the lines that match may move.
type Unordered struct {
	Place
	// By names the fields that group the elements. Order is kept within a group.
	By  []string
	Why string
}

// A Kind is what a varying value must be.
type Kind string

// The kinds of varying value.
const (
	Duration  Kind = "duration"
	Number    Kind = "number"
	Timestamp Kind = "timestamp"
	Token     Kind = "token"
	Padding   Kind = "padding"
	Length    Kind = "length"
	Root      Kind = "root"
)

// A Digest is what a link records of its target.
type Digest string

// The digests. Size is the length in bytes, as a decimal integer.
const (
	SHA256 Digest = "sha256"
	SHA1   Digest = "sha1"
	SHA512 Digest = "sha512"
	MD5    Digest = "md5"
	Size   Digest = "size"
)

// An Encoding is how a link writes its digest.
type Encoding string

// The encodings.
const (
	Hex    Encoding = "hex"
	Base64 Encoding = "base64"
)
