package format

import (
	"crypto/sha256"
	"fmt"
)

// Digest stands in a view for bytes that its decoder does not read. It is one word, so no rule takes a part of it for a number.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
