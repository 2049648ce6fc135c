package all

import _ "github.com/recheck/recheck/internal/format/marks" // registers "figure"
