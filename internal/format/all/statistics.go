package all

// Each import registers the format in which a program for statistics or maps saves its data.
import (
	_ "github.com/recheck/recheck/internal/format/dbf"     // dbf
	_ "github.com/recheck/recheck/internal/format/feather" // feather
	_ "github.com/recheck/recheck/internal/format/matlab"  // mat
	_ "github.com/recheck/recheck/internal/format/stata"   // dta
)
