package solve

import (
	_ "embed" // for the list
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// stdlib has the top-level modules that some version of Python comes with.
//
//go:embed stdlib.txt
var stdlib string

// basePackages come with R.
var basePackages = strings.Fields("R base compiler datasets graphics grDevices grid methods parallel splines stats stats4 tcltk tools utils")

// packageOfModule has the Python modules whose package has another name.
var packageOfModule = map[string]string{
	"attr": "attrs", "Bio": "biopython", "bs4": "beautifulsoup4", "cairo": "pycairo", "community": "python-louvain",
	"Crypto": "pycryptodome", "cv2": "opencv", "dateutil": "python-dateutil", "docx": "python-docx", "dotenv": "python-dotenv",
	"fitz": "pymupdf", "git": "gitpython", "imblearn": "imbalanced-learn", "jwt": "pyjwt", "Levenshtein": "python-levenshtein",
	"mpl_toolkits": "matplotlib", "OpenGL": "pyopengl", "OpenSSL": "pyopenssl", "osgeo": "gdal", "PIL": "pillow",
	"pkg_resources": "setuptools", "pptx": "python-pptx", "pylab": "matplotlib", "pywt": "pywavelets", "serial": "pyserial",
	"shapefile": "pyshp", "skbio": "scikit-bio", "skimage": "scikit-image", "sklearn": "scikit-learn", "skopt": "scikit-optimize",
	"umap": "umap-learn", "wx": "wxpython", "yaml": "pyyaml", "z3": "z3-solver", "zmq": "pyzmq", "absl": "absl-py",
	"pyro": "pyro-ppl", "pyximport": "cython", "ruamel": "ruamel.yaml", "ot": "pot", "haiku": "dm-haiku",
}

// condaNames has the Python packages that the channel knows by other names, best first.
var condaNames = map[string][]string{
	"matplotlib": {"matplotlib-base", "matplotlib"}, // the second brings all of Qt
	"torch":      {"pytorch"}, "tables": {"pytables"}, "sklearn": {"scikit-learn"}, "pyqt5": {"pyqt"}, "msgpack": {"msgpack-python"},
	"opencv-python": {"opencv"}, "opencv-python-headless": {"opencv"}, "opencv-contrib-python": {"opencv"},
	"psycopg2-binary": {"psycopg2"}, "graphviz": {"python-graphviz"}, "igraph": {"python-igraph"}, "blosc": {"python-blosc"},
	"duckdb": {"python-duckdb"}, "kaleido": {"python-kaleido"}, "redis": {"redis-py"}, "docker": {"docker-py"},
	"build": {"python-build"}, "tzdata": {"python-tzdata"}, "xxhash": {"python-xxhash"}, "lmdb": {"python-lmdb"},
	"fastjsonschema": {"python-fastjsonschema"}, "flatbuffers": {"python-flatbuffers"}, "wget": {"python-wget"},
}

// hiddenNeeds are packages that pandas loads only when a function is called.
var hiddenNeeds = []struct{ call, needs string }{
	{"read_excel(", "openpyxl"}, {"read_excel(", "xlrd"}, {"to_excel(", "openpyxl"}, {"read_parquet(", "pyarrow"},
	{"to_parquet(", "pyarrow"}, {"read_feather(", "pyarrow"}, {"read_hdf(", "tables"}, {"to_hdf(", "tables"},
	{"read_html(", "lxml"}, {"to_markdown(", "tabulate"}, {".plot(", "matplotlib"},
}

// namesOfPython lists what the channel may call a package of Python's index.
func namesOfPython(name string) []string {
	normal := lockfile.NormalName(name)
	if names, ok := condaNames[normal]; ok {
		return names
	}
	var names []string
	for _, spelling := range []string{normal, strings.ReplaceAll(normal, "-", "_"), strings.ToLower(name)} {
		if !slices.Contains(names, spelling) {
			names = append(names, spelling)
		}
	}
	return names
}

// indexName is what Python's index calls a package, given its name there or in the channel.
func indexName(name string) string {
	normal := lockfile.NormalName(name)
	if normal == "sklearn" || normal == "scikit-learn" {
		return "scikit-learn" // The index has both, and the first is only a pointer.
	}
	if _, known := condaNames[normal]; known {
		return normal
	}
	for _, other := range slices.Sorted(maps.Keys(condaNames)) {
		if slices.Contains(condaNames[other], normal) {
			return other
		}
	}
	return normal
}

var affixes = lazyregexp.New(`^(?:python|py)-?|-?(?:python|py)$|[-_.]`)

// mayProvide reports whether a package's name is a module's but for the usual trimmings, as in python-igraph or pyyaml.
func mayProvide(name, module string) bool {
	return affixes().ReplaceAllString(name, "") == strings.ReplaceAll(strings.ToLower(module), "_", "")
}
