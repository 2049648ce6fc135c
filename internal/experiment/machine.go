package experiment

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds the questions that code asks of its machine without a call that a trace could see.
// The authors' machine may have given another answer, so a result that differs after one accuses nobody.

var (
	countsCores = lazyregexp.New(`cpu_count\(|sched_getaffinity\(|detectCores\(|availableCores\(|\bnproc\b|\bmc[lm]apply\(`)
	asksMemory  = lazyregexp.New(`\bsysconf\(|virtual_memory\(|/proc/meminfo|\bfree -[bkmg]|\bgetconf |\bulimit |getrlimit\(|memory\.limit\(|disk_usage\(`)
	// otherGenerator is what sessionInfo adds where R's is not the default.
	otherGenerator = lazyregexp.New(`(?m)^(?:#+>? )? ?(?:RNG: +(?:[^M\s]|Ma)|Normal: +[^I\s])\S*`)
	classesLetters = lazyregexp.New(`unicodedata|\.is(?:alpha|alnum|upper|lower|digit|printable)\(|\\[wp]|\[:alpha:\]|\.(?:casefold|lower|upper)\(`)
	drawsRandom    = lazyregexp.New(`(?i)seed|\brandom(?:\.\w|\(|State)|(?:import|from|\.) ?random\b|\$RANDOM|\brandn?\(|\br(?:norm|unif|binom)\(|\bsample\(`)
	countsDays     = lazyregexp.New(`(?:\btoday|Sys\.Date)\(\) *(?:-|\.year)|difftime\( *Sys\.Date|now\(\)\.year|julianday\((?:date\(\)|'now')?\)|(?i:current_date)|\bdate \+%Y\) *-|\bdate \+%s\) *- *\$\(date -d|Sys\.Date\(\), *"%Y"\)+ *-`)
	readsFileTime  = lazyregexp.New(`get[mc]time\(|\bst_[mc]time\b|file\.mtime\(|\$[mc]time\b|\bdate -r |\bstat -c`)
	inLocalTime    = lazyregexp.New(`\bfromtimestamp\(|\blocaltime[( ]\$?\w|POSIX[cl]t\(.*origin|\bdate -d "?@|'localtime'|difftime\(.*"(?:hours|mins|secs)"`)
	parsesMonths   = lazyregexp.New(`(?:as\.Date|strptime|as\.POSIX|to_datetime).*%[bB]`)
	otherMonth     = lazyregexp.New(`(?i)\d[ ./-]+(?:mär|mai|okt|dez|janv|fév|avr|aoû|déc|ene|abr|ago|dic|gen|mag|ott|fev|mrt|mei|maj)`)
	repeatsInAwk   = lazyregexp.New(`/[^/\n]*\{\d+,?\d*\}[^/\n]*/`)
	otherCase      = lazyregexp.New(`\.[A-Z]{3,}$`)
	namesZone      = lazyregexp.New(`(?i)\btz(?:info|one)?\b|\butc\b|\bgmt\b|timezone|\bdate -u`)
	listsFolder    = lazyregexp.New(`\b(?:glob|iglob|listdir|iterdir|scandir)\(`)
	sortsNames     = lazyregexp.New(`sorted\(.*(?:glob|listdir|iterdir|scandir|file|path)|\.sort\(`)
	sortsText      = lazyregexp.New(`\bsort\b|\b(?:order|factor)\(`)
	spokenLocale   = lazyregexp.New(`\b[a-z]{2}_[A-Z]{2}\.(?i:utf-?8)|English_[A-Z]`)
	ownStartup     = lazyregexp.New(`~/\.(?:Rprofile|Renviron|sqliterc|config/matplotlib|matplotlib|ipython)|\bRenviron\.site|\bRprofile\.site|site(?:-wide)? \.?R ?profile|\bR profile|\bstart-?up (?:file|script)|sitecustomize|` +
		`\b(?i:(?:set|configure|change) yours\b|(?:our|my) (?:\S+ ){0,2}(?:R|Python|shell|installation|setup) (?:starts|defaults|is (?:set|configured)))`)
	systemData    = lazyregexp.New(`["' =<](/usr/(?:local/)?share/\w+|/etc/[\w.]+)|\b(mimetypes)\.|--random-source[= ](/(?:usr|bin|lib|etc)[\w/.-]*)`)
	awkRandom     = lazyregexp.New(`\bs?rand\(`)
	setsOrder     = lazyregexp.New(`LC_(?:ALL|COLLATE)|\blevels ?=|relevel\(`)
	onlyBash      = lazyregexp.New(`echo -e|\{\w+\.\.\w+\}|\$RANDOM`)
	countsLetters = lazyregexp.New(`\blength\b|\b(?:substr|toupper|tolower)\(`)
	beyondASCII   = lazyregexp.New(`[^\x00-\x7f]`)
	// startsBeyondASCII also knows the old spelling of Å.
	startsBeyondASCII = lazyregexp.New(`(?m)(?:^|[,;\t"])(?:[\x{C0}-\x{17F}]|Aa[a-z])`)
	limitsTime        = lazyregexp.New(`(?i)time_?limit|\bdeadline\b|\btimeout \d|signal\.alarm|setTimeLimit|(?:time|perf_counter|monotonic|process_time)\(\) *(?:- *\w+ *)?[<>]`)
	breaksTies        = lazyregexp.New(`\b(?:argsort|argpartition)\(`)
	signsVectors      = lazyregexp.New(`\b(?:eigen|mvrnorm|linalg\.eigh?|multivariate_normal)\(`)
	extendedPrecision = lazyregexp.New(`long ?double|float128`)
	changesCase       = lazyregexp.New(`\btr\b.*\[:(?:upper|alpha):\]|\bcut -c|\bwc -m`)
	decimalCommas     = lazyregexp.New(`(?m)[;\t]-?\d+,\d+(?:[;\t]|\r?$)`)
	longInteger       = lazyregexp.New(`(?m)(?:^|[\s,:])[1-9]\d{16,}(?:$|[\s,}])`)
	recentCharacter   = lazyregexp.New(`[\x{10000}-\x{10FFFF}]`)
	measuresPacked    = lazyregexp.New(`len\((?:zlib|gzip|lzma)\.compress\(|length\(memCompress\(|\b(?:gzip|xz|zstd)\b[^|\n]*\| *wc -c|\bdu +-[a-z]+\b|st_blocks`)
	hashesValues      = lazyregexp.New(`(?:^|[^\w.])hash\(`)
	measuresText      = lazyregexp.New(`\b(?:strwidth|stringWidth|textlength|getbbox|get_text_width_height_descent|TextPath)\(`)
	takesDefaultBins  = lazyregexp.New(`\w *= *(?:plt|ax\w*)\.hist\([^,\n]*\)`)
	estimatesDensity  = lazyregexp.New(`\bdensity\(`)
	forgivesBytes     = lazyregexp.New(`errors ?= ?["'](?:ignore|replace)`)
	onMac             = lazyregexp.New(`(?i)\b(?:mac ?os|os ?x|xcode|homebrew|brew install|\w*bsd|(?:on|with) (?:a|my|our) mac\w*)\b`)
	onWindows         = lazyregexp.New(`\bWindows\b`)
	ofWindows         = lazyregexp.New(`(?i)\.(?:bat|cmd|ps1)$|(?:^|/)(?:thumbs\.db|desktop\.ini)$`)
	byPlatform        = lazyregexp.New(`(?i)depends? on the (?:platform|machine|hardware|system)|(?:platform|machine|hardware)[- ](?:dependent|specific)|\b(?:other|another|different) (?:hardware|platforms?|machines?|architectures?|processors?|cpus?|blas)\b`)
	sizedByPlatform   = lazyregexp.New(`c_u?long|iinfo\(|array\(["'][lL]|sizeof|nbytes|itemsize|getsize|linesep|(?:dtype ?= ?|astype\()int\b`)
	// isNotice is a file that may be one: it has no suffix, or that of a text.
	isNotice = lazyregexp.New(`^[^.]*(?:\.(?:md|txt|rst))?$`)
	// madeUp and keptBack are what authors say of data that stand in for those which they may not share.
	madeUp     = lazyregexp.New(`(?i)\b(?:made[- ]up|invented|fabricated|artificial|placeholders?|synthetic|fictitious|mock|dummy|fake|simulated|stand-ins?|scrambled|perturbed|(?:small|random|\d+%) (?:sample|extract|subset)|toy)\b`)
	keptBack   = lazyregexp.New(`(?i)confidential|\bgdpr\b|privac|restricted|proprietary|(?:cannot|can't|may not|not) (?:be )?(?:shared?|publish|releas|redistribut)|never leave|\bstays? (?:on|at|in|with)\b|\btry the (?:code|script)|\b(?:real|full|original|actual) (?:data|records|file|corpus|extract|cohort|sample|ones)`)
	willDiffer = lazyregexp.New(`(?i)\b(?:rows|records|participants|patients|cases|respondents)\b[^.]* (?:left out|removed|withheld|omitted|missing|excluded)\b(?s:.{0,300})\b(?:will|may|might|won't|cannot)\b[^.]*\b(?:differ\w*|off|deviate|match|reproduce\w*)\b|` +
		`\b(?:re-?run\w*|running|replicat\w+|your?)\b[^.]*\b(?:gives?|gets?|yields?|produces?|obtain|will|may|might|won't)\b[^.]*\b(?:differ\w*|deviat\w+|slightly|not (?:match|be identical|be exact)|other (?:numbers|values|results|estimates))\b|\byour \w+ (?:will|may|might|won't)\b|\bexpect\b[^.]*\b(?:similar|differ\w*|slight\w*)\b|\bnoise (?:was )?added|` +
		`\b(?:were|was|are|is|been) (?:\w+ )?(?:suppressed|starred|redacted|masked|blanked|top-?coded|coarsened|jittered)\b|\b(?:safe|secure) (?:room|haven|lab\w*|server|environment)|\benclave`)
	// ofDeposit is a sentence of a paper on the data that it hands out.
	ofDeposit    = lazyregexp.New(`(?i)[^.]*\b(?:deposited|public(?:-use)?|released|shared|replication) (?:files?|data|version)[^.]*\.`)
	readsSetting = lazyregexp.New(`(?:environ\.get|[gG]etenv)\(\s*["']([A-Za-z_]\w*)["']|["'](\w+)["'] +(?:not +)?in +os\.environ`)
	givesSetting = lazyregexp.New(`(?:^|[\s\x60])([A-Z][A-Z\d]+_[A-Z\d_]+|PYTHON[A-Z]+)=\S`)
	// everyonesSetting is a variable that says where things are, and not what to compute.
	everyonesSetting = lazyregexp.New(`^(?:HOME|PATH|PWD|USER(?:NAME|PROFILE)?|LOGNAME|TMP(?:DIR)?|TEMP|TZ|LANG|LC_\w+|DISPLAY|CI|SOURCE_DATE_EPOCH|\w*THREADS|RSTUDIO\w*)$`)
)

// askedOfMachine returns such a question that the code behind a file asks, or nil.
func (o *Obstacles) askedOfMachine(name string) *obstacle.Error {
	ancestry, _ := o.lineage.Of(name)
	code := WithoutComments(o.commit.TextOf(where(ancestry.Stored, o.commit.IsCode)))
	data := where(ancestry.Stored, o.commit.MayBeData)
	ran := func(programs ...string) bool {
		return slices.ContainsFunc(ancestry.Processes, func(i int) bool {
			args := o.lineage.processes[i].Args
			return len(args) > 0 && slices.Contains(programs, path.Base(args[0]))
		})
	}
	for _, found := range readsSetting().FindAllStringSubmatch(code, -1) {
		variable := found[1] + found[2]
		isSet := regexp.MustCompile(`\b` + variable + `(?:["']\])? *=[^=]`).MatchString(o.code())
		if !isSet && !everyonesSetting().MatchString(variable) {
			return obstacle.Of(obstacle.Machine, variable, "the code reads the variable "+variable+", which the authors may have set", "if the README gives its value, set it in the command")
		}
	}
	for _, found := range givesSetting().FindAllStringSubmatch(o.commit.Readmes(), -1) {
		if !HoldsWord(o.code(), found[1]) && !everyonesSetting().MatchString(found[1]) {
			return obstacle.Of(obstacle.Machine, found[1], "the README sets the variable "+found[1]+", and the command does not", "set it in the command")
		}
	}
	switch {
	case strings.Contains(code, "installed.packages(") && !strings.Contains(code, "install.packages("):
		return asks("goes by which packages are installed", "install those that it asks about")
	case countsCores().MatchString(code) && drawsRandom().MatchString(code):
		return asks("draws random numbers, and goes by the number of processors", "ask the authors how many they had")
	case asksMemory().MatchString(code):
		return asks("goes by the machine's memory or limits", "ask the authors what theirs had")
	case ran("R") && drawsRandom().MatchString(code) && !strings.Contains(o.code(), "kind") && otherGenerator().MatchString(o.commit.sessions()):
		return asks("draws random numbers, and the authors' record of their session has another generator", "set it with RNGkind and --patch FILE")
	case readsFileTime().MatchString(code):
		return asks("reads the time of a file, which Git does not keep", "")
	case inLocalTime().MatchString(code) && !namesZone().MatchString(o.code()):
		return asks("goes by the local time zone, and recheck's is UTC", "ask the authors for theirs, and set TZ in the command")
	case listsFolder().MatchString(code) && !sortsNames().MatchString(code) && drawsRandom().MatchString(code):
		return asks("draws random numbers over files in the order of the disk", "ask the authors to sort them")
	case sortsText().MatchString(code) && spokenLocale().MatchString(o.commit.Readmes()) && !spokenLocale().MatchString(o.code()):
		return asks("sorts, and the README names a locale that sorts otherwise than recheck's", "set that locale in the command")
	case ran("cut", "grep", "sed", "awk", "sort", "tr", "wc", "date", "uniq", "gzip", "xz", "tar") && o.commit.isFromMac():
		return asks("uses the system's own tools, and the repository points to macOS or BSD, which have others", "ask the authors for a run on Linux")
	case ran("cc", "gcc", "clang", "c++", "g++", "cc1", "cc1plus") && awkRandom().MatchString(code) && (o.commit.isFromMac() || o.commit.isFromWindows()):
		return asks("draws from C's rand, and the repository points to a system that has another", "ask the authors for a run on Linux")
	case sortsNames().MatchString(code) && o.commit.isFromWindows() && !slices.IsSortedFunc(slices.Sorted(slices.Values(data)), byLetters):
		return asks("sorts files whose names have both letter cases, which Windows puts in another order", "ask the authors for a run on Linux")
	case byPlatform().MatchString(o.commit.Readmes()), o.commit.isFromWindows() && sizedByPlatform().MatchString(code):
		return asks("depends on the platform, by the README", "ask the authors for a run on Linux")
	case ownStartup().MatchString(o.commit.Readmes()):
		return asks("may go by the authors' own setup, of which the README says '"+ownStartup().FindString(o.commit.Readmes())+"'", "put those settings into the code with --patch FILE")
	case takesDefaultBins().MatchString(code):
		return asks("counts in Matplotlib's default bins, which each user may set", "ask the authors for their matplotlibrc")
	case ran("R") && estimatesDensity().MatchString(code):
		return asks("estimates a density, which R 4.4 does on another grid", "ask the authors which R they used")
	case systemData().MatchString(code):
		return asks("reads "+strings.Join(systemData().FindStringSubmatch(code)[1:], "")+", which each machine fills in its own way", "see in the README what it needs there")
	case countsDays().MatchString(code):
		return asks("counts from today's date", "ask the authors for the day of their run, and set it with --patch FILE")
	case ran("awk", "mawk", "gawk") && awkRandom().MatchString(code):
		return asks("draws random numbers in awk, and each awk has its own", "ask the authors which awk they used")
	case strings.Contains(code, "RANDOM="):
		return asks("draws from $RANDOM, which bash 5.1 changed", "ask the authors which bash they used")
	case breaksTies().MatchString(code) && !strings.Contains(code, "stable"):
		return asks("orders by NumPy's argsort, which breaks ties by the processor", "ask the authors for a stable sort")
	case signsVectors().MatchString(code) && drawsRandom().MatchString(code):
		return asks("draws through eigenvectors, whose signs each LAPACK chooses", "")
	case extendedPrecision().MatchString(code):
		return asks("computes in long doubles, which each kind of processor has in its own length", "")
	case measuresPacked().MatchString(code):
		return asks("measures sizes on disk or once compressed, which each file system and library gives its own", "")
	case hashesValues().MatchString(code):
		return asks("goes by Python's hash, which its versions give otherwise", "--solve takes the authors' Python")
	case measuresText().MatchString(code):
		return asks("measures text, and each machine has its own fonts", "install the authors' fonts")
	case limitsTime().MatchString(code):
		return asks("stops at a time limit, which each machine reaches at another point", "")
	case ran("sh", "dash") && onlyBash().MatchString(code):
		return asks("has '"+onlyBash().FindString(code)+"', which each sh reads in its own way", "run it with bash")
	case ran("awk", "mawk") && repeatsInAwk().MatchString(code):
		return asks("has a pattern with a count in braces, which not every awk reads", "ask the authors which awk they used")
	}
	return o.readsOtherwise(code, data, ran)
}

// readsOtherwise is askedOfMachine for the questions that matter only with certain data. Ran tells of the programs behind the file.
func (o *Obstacles) readsOtherwise(code string, data []string, ran func(programs ...string) bool) *obstacle.Error {
	inData := func(holds func(text string) bool) bool {
		return slices.ContainsFunc(data, func(name string) bool { return holds(o.commit.Text(name)) })
	}
	isPassedOver := func(name string) bool {
		return otherCase().MatchString(name) && !slices.Contains(data, name) && strings.Contains(code, "*"+path.Ext(baseOf(name)))
	}
	setsLocale := spokenLocale().MatchString(o.code())
	notes := o.commit.TextOf(where(o.commit.Names, func(name string) bool {
		isPointedTo := isNotice().MatchString(baseOf(name)) && !slices.Contains(data, name) && (len(o.commit.SentencesOn(name)) > 0 || InDataFolder(name))
		return IsReadme(name) || DescribesData(name) || notesName().MatchString(baseOf(name)) || isPointedTo
	}))
	notes += strings.Join(ofDeposit().FindAllString(o.commit.TextOf(o.commit.manuscripts()), -1), "\n")
	switch note := o.noteOnResults(data); {
	case len(data) > 0 && madeUp().MatchString(notes) && (keptBack().MatchString(notes) || slices.ContainsFunc(data, o.commit.isSaidMadeUp)):
		return obstacle.Of(obstacle.Withheld, "", "the authors say that the committed data stand in for others", "ask them for a run on the real data")
	case note != "":
		return obstacle.Of(obstacle.Withheld, note, "a note in or beside the data speaks of the results", "read that note")
	case len(data) > 0 && willDiffer().MatchString(notes):
		return obstacle.Of(obstacle.Withheld, "", "the authors say that a run on the committed data gives other results", "ask them for a run on all the data")
	case len(data) > 0 && isForeign(notes):
		return obstacle.Of(obstacle.Withheld, "", "the README is not in English, and may say that the committed data stand in for others", "read it, and judge the result")
	case ran("awk", "mawk") && countsLetters().MatchString(code) && inData(beyondASCII().MatchString):
		return asks("counts or changes letters beyond ASCII in awk, and each awk has its own way", "ask the authors which awk they used")
	case ran("awk", "mawk", "sort") && !setsLocale && !strings.Contains(code, "sub(") && inData(decimalCommas().MatchString):
		return asks("reads decimal commas with tools that take them only in some locales", "set the authors' locale in the command")
	case ran("jq", "awk", "mawk") && inData(longInteger().MatchString):
		return asks("reads whole numbers of 17 digits or more with a tool that rounds them in some versions", "ask the authors which they used")
	case classesLetters().MatchString(code) && inData(recentCharacter().MatchString):
		return asks("looks up emoji or the like, of which each Python knows those of its day", "--solve takes the authors' Python")
	case changesCase().MatchString(code) && inData(beyondASCII().MatchString):
		return asks("counts or changes letters beyond ASCII with tools that take them for bytes on Linux, and not on macOS", "ask the authors for a run on Linux")
	case len(data) > 0 && o.commit.IsRecodedByGit():
		return asks("reads files that Git checks out in another encoding, and recheck takes them as they are stored", "convert them in the command")
	case len(data) > 0 && strings.Contains(o.commit.Text(".gitattributes"), "eol=crlf") && ran("sed", "awk", "mawk", "cut", "tr", "grep"):
		return asks("reads files that Git checks out with CRLF, and recheck takes them as they are stored", "convert them in the command")
	case strings.Contains(code, "//TRANSLIT") && inData(beyondASCII().MatchString):
		return asks("has iconv spell letters in ASCII, which each system does in its own way", "ask the authors for a run on Linux")
	case forgivesBytes().MatchString(code) && inData(func(text string) bool { return !utf8.ValidString(text) }):
		return asks("reads data that are not UTF-8 in the machine's own encoding", "name the authors' encoding with --patch FILE")
	case ran("sort", "R") && !setsLocale && !setsOrder().MatchString(o.code()) && slices.ContainsFunc(o.commit.TablesAmong(data), o.commit.sortsByLocale):
		return asks("sorts labels in both letter cases or beyond ASCII, and the authors' locale may sort them otherwise than recheck's", "set their locale in the command")
	case sortsText().MatchString(code) && ran("sort", "R") && !setsLocale && !setsOrder().MatchString(o.code()) && inData(startsBeyondASCII().MatchString):
		return asks("sorts words that start with letters beyond ASCII, which each locale places in its own way", "set the authors' locale in the command")
	case parsesMonths().MatchString(code) && !setsLocale && inData(otherMonth().MatchString):
		return asks("reads the names of months, which are not English in the data", "set the authors' locale in the command")
	case slices.ContainsFunc(o.commit.Names, isPassedOver):
		return asks("picks files by a suffix that one has in capitals, which only Windows would take", "rename that file with --patch FILE")
	}
	return nil
}

var (
	englishWord = lazyregexp.New(`(?i)\b(?:the|and|with|this|are|from|that|for|of)\b`)
	// foreignWord is a common one of another language in Latin letters, or any in another script.
	foreignWord = lazyregexp.New(`\s(?:die|das|und|nicht|sind|ist|auf|mit|eine?|werden|für|les|une?|est|sont|dans|pour|avec|que|por|para|con|una|datos|che|sono|dati|não|dados|são|uma|dos|pelo|pela|los|las|della|nel|het|een|zijn|niet|och|att|og|ikke|jest|nie|ja|yang|dan|bir|ve)\b|[\p{Cyrillic}\p{Han}\p{Hangul}\p{Hiragana}\p{Arabic}\p{Hebrew}\p{Thai}\p{Devanagari}\p{Greek}]{3,}`)
)

// isForeign reports whether a text has sentences, and most of them in another language than English.
func isForeign(text string) bool {
	const leastWords = 3
	foreign := len(foreignWord().FindAllString(text, -1))
	return foreign >= leastWords && foreign > len(englishWord().FindAllString(text, -1))
}

// isMadeUp is said of rows that nobody measured. Simulated ones may be a study's own.
var isMadeUp = lazyregexp.New(`(?i)\b(?:is|are) (?:an? |only |all )?(?:made[- ]up|invented|fictitious|fake|mock|dummy)`)

func (c *Commit) isSaidMadeUp(name string) bool { return c.readmeSays(name, isMadeUp()) }

func asks(what, advice string) *obstacle.Error {
	return obstacle.Of(obstacle.Machine, "", "the code "+what, advice)
}

// sortsByLocale reports whether a table has groups whose order by bytes is not that of every dictionary.
func (c *Commit) sortsByLocale(name string) bool {
	return slices.ContainsFunc(c.Grid(name).Groupings(), func(groups map[string]int) bool {
		names := slices.Sorted(maps.Keys(groups))
		return !slices.IsSortedFunc(names, byLetters) || slices.ContainsFunc(names, startsBeyondASCII().MatchString)
	})
}

func byLetters(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

// IsRecodedByGit reports whether the authors' own checkout has files in another encoding than the one that is stored.
func (c *Commit) IsRecodedByGit() bool {
	return strings.Contains(c.TextOf(c.EndingIn(".gitattributes")), "working-tree-encoding=")
}

// sessions joins the READMEs and the files that are named as a record of R's session.
func (c *Commit) sessions() string {
	return c.Readmes() + c.TextOf(where(c.Names, func(name string) bool { return strings.Contains(baseOf(name), "session") }))
}

// isFromMac reports whether a README names that system, or its Finder has left a file.
func (c *Commit) isFromMac() bool {
	return onMac().MatchString(c.Readmes()) || len(c.EndingIn(".DS_Store")) > 0
}

// isFromWindows reports whether a README names that system, or a file is of use only there.
func (c *Commit) isFromWindows() bool {
	return onWindows().MatchString(c.Readmes()) || slices.ContainsFunc(c.Names, ofWindows().MatchString)
}
