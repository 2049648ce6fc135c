package all

// Each import registers its formats.
import (
	_ "github.com/recheck/recheck/internal/format/archive"   // tar, zip
	_ "github.com/recheck/recheck/internal/format/docx"      // docx
	_ "github.com/recheck/recheck/internal/format/eps"       // eps
	_ "github.com/recheck/recheck/internal/format/hdf5"      // hdf5
	_ "github.com/recheck/recheck/internal/format/html"      // html
	_ "github.com/recheck/recheck/internal/format/imagefile" // image
	_ "github.com/recheck/recheck/internal/format/ipynb"     // ipynb
	_ "github.com/recheck/recheck/internal/format/jsonfile"  // json, jsonl, and each with +nan
	_ "github.com/recheck/recheck/internal/format/netcdf"    // netcdf
	_ "github.com/recheck/recheck/internal/format/notebook"  // notebook
	_ "github.com/recheck/recheck/internal/format/npy"       // npy
	_ "github.com/recheck/recheck/internal/format/npz"       // npz
	_ "github.com/recheck/recheck/internal/format/parquet"   // parquet
	_ "github.com/recheck/recheck/internal/format/pdf"       // pdf
	_ "github.com/recheck/recheck/internal/format/plain"     // bytes, bytes+eol, present
	_ "github.com/recheck/recheck/internal/format/rdata"     // rds, rdata
	_ "github.com/recheck/recheck/internal/format/sqlite"    // sqlite
	_ "github.com/recheck/recheck/internal/format/svg"       // svg
	_ "github.com/recheck/recheck/internal/format/table"     // csv
	_ "github.com/recheck/recheck/internal/format/xlsx"      // xlsx
	_ "github.com/recheck/recheck/internal/format/xml"       // xml
	_ "github.com/recheck/recheck/internal/format/yaml"      // yaml
)
