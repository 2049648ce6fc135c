package all

import _ "github.com/recheck/recheck/internal/format/reading" // each format named NAME+prose
