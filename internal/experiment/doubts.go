package experiment

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/xlsx"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the data that may be the repository's own earlier work, where that cannot be shown. Each leaves a doubt.

var (
	// outsidePath is a place on the authors' own machine.
	outsidePath = lazyregexp.New(`["' =](?:/[A-Za-z]\w*/|~/|[A-Z]:[/\\])`)
	shebang     = lazyregexp.New(`^#!.*`)
)

// whyNotRewritten tells of a file that the script which read it can also write, from no other data, and did not. What it once added is still there.
func (a *accountant) whyNotRewritten(name string) string {
	script := a.writerOf(name)
	if a.made[name] || a.Roles[script] != Code || a.madeNames[baseOf(name)] && !a.isWritten(name) {
		return ""
	}
	code := shebang().ReplaceAllString(a.commit.Text(script), "")
	isAbsent := func(base string) bool { return KindOf(base) == Table && len(a.commit.EndingIn(base)) == 0 }
	if Fetches(code) || outsidePath().MatchString(code) || slices.ContainsFunc(a.commit.mentionsIn(script).read.sorted(), isAbsent) {
		return ""
	}
	return script + " has lines that change " + name + " in place, and they did not run; so old results may survive there"
}

// lacksColumn is code that sets a column on the condition that it is not there.
var lacksColumn = lazyregexp.New(`if *\(? *(?:["'](\w+)["'] not in |! *\(?["'](\w+)["'] *%in%|is\.null\(\w+\$(\w+))(?s:(.{0,200}))`)

// lacksKey is code that computes a value in case a key is not there.
var lacksKey = lazyregexp.New(`(?:\.(?:setdefault|get)\(["'](\w+)["'](?:,|\) or)|\$(\w+) *%\|\|%|if ["'](\w+)["'] not in .*:\s.*=|is\.null\([\w$\[\]]+\$(\w+)\)\).*<-) *[\w.\[\]"']*\w\([^)]`)

// whyStoredKey tells of settings or records that have such a key.
func (a *accountant) whyStoredKey(name string) string {
	for _, found := range a.lackedKeys() {
		if key := strings.Join(found[1:], ""); regexp.MustCompile(`\b` + key + `["']? *[:=] *[-\d[]`).MatchString(a.commit.Text(name)) {
			return "the code computes " + key + " only if " + name + " does not have it, so a stored value was used"
		}
	}
	return ""
}

// whyStoredColumn tells of a table that has a column which the code would otherwise compute.
func (a *accountant) whyStoredColumn(name string) string {
	if !slices.Contains(a.dataTables(), name) {
		return ""
	}
	for _, found := range lacksColumn().FindAllStringSubmatch(a.usage.Ran, -1) {
		column := found[1] + found[2] + found[3]
		if slices.Contains(a.commit.Grid(name).Header, strings.ToLower(column)) && regexp.MustCompile(`["'$]`+column+`["'\]]* *(?:<-|=[^=]).*\w[(\[$]`).MatchString(found[4]) {
			return "the code computes the column " + column + " only if " + name + " does not have it, so a stored one was used"
		}
	}
	return ""
}

// whyNamedElsewhere tells of a file whose name one script keeps in a variable, while another, which was not run, writes to that variable.
func (a *accountant) whyNamedElsewhere(name string) string {
	if !a.mentions.Names(name) {
		return ""
	}
	for _, namer := range where(a.scripts, func(script string) bool { return a.commit.mentionsIn(script).Names(name) }) {
		for line := range strings.Lines(a.commit.Text(namer)) {
			given := assignment().FindStringSubmatch(line)
			if given == nil || !HoldsWord(line, path.Base(name)) || !isConstantName().MatchString(given[1]) {
				continue
			}
			for _, script := range a.scripts {
				if code := a.commit.Text(script); a.Roles[script] == "" && !Fetches(WithoutComments(code)) && (source{code: code}).isWrittenIn(given[1], 0, len(code)) {
					return "the command leaves out " + script + ", which writes " + name
				}
			}
		}
	}
	return ""
}

// whyNamedInSettings tells of a file to which settings give a key, under which the code that ran can write it.
func (a *accountant) whyNamedInSettings(name string) string {
	if !strings.Contains(a.settings(), path.Base(name)) {
		return ""
	}
	gives := regexp.MustCompile(`(\w+)["']? *[:=] *["']?[\w./-]*\b` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(name), "")))
	for _, found := range gives.FindAllStringSubmatch(a.settings(), mostTables) {
		writes := regexp.MustCompile(`(?m)(?:\.to_\w+\(|\bsave\w*\(|\b(?:f?write|save)[\w.]*\(.*, *(?:\w+ *= *)?)\w+(?:\[+["']|[$.])` + found[1] + `\b`)
		if writes.MatchString(a.usage.Ran) && !a.made[name] && !Fetches(WithoutComments(a.usage.Ran)) {
			return "the code can write " + name + " as its setting " + found[1] + ", and only read the committed one"
		}
	}
	return ""
}

// isConstantName is a variable that scripts share. One in lower case is each script's own.
var isConstantName = lazyregexp.New(`^[A-Z][A-Z0-9_]+$`)

// whyUnusedSave tells of a saved object, where the code that ran has a line to save such files under any name, and saved none.
func (a *accountant) whyUnusedSave(name string) string {
	suffix := path.Ext(baseOf(name))
	if !savedByProgram().MatchString(name) || rawName().MatchString(name) || slices.ContainsFunc(a.usage.Made, func(made string) bool { return path.Ext(baseOf(made)) == suffix }) {
		return ""
	}
	for _, script := range a.scripts {
		if a.Roles[script] == Code && a.commit.mentionsIn(script).mayWrite(name) && !Fetches(WithoutComments(a.commit.Text(script))) {
			return script + " can save files such as " + name + ", and only read the committed one"
		}
	}
	return ""
}

// keepsTable is SQL that computes a table only if the database does not have it yet, or adds computed rows to those that it has.
var keepsTable = lazyregexp.New(`(?i)create\s+(?:table|view)\s+if\s+not\s+exists\s+["']?([\w.]+)["']?\s+as\b|insert\s+(?:or\s+\w+\s+)?into\s+["']?([\w.]+)[^;]*?\bselect\b`)

var computesTable = lazyregexp.New(`(?i)create\s+(?:table|view)\s+(?:if\s+not\s+exists\s+)?["']?(\w+)["']?\s+as\s+([^;]*)`)

// whyStoredTable tells of a database or its dump, if it has a table which a script that was left out computes, or which the code computes only if it is not there.
func (a *accountant) whyStoredTable(name string) string {
	if KindOf(name) == Table && a.commit.Text(name) != "" || len(a.idleTables()) == 0 && !keepsTable().MatchString(a.usage.Ran) {
		return ""
	}
	stored := StartOf(a.commit.Path(name), 1<<20)
	has := func(table string) bool {
		return regexp.MustCompile(`(?i)create (?:table|view) (?:if not exists )?["']?` + table + `["']? ?(?:\(|as\b)`).Match(stored)
	}
	for _, table := range a.idleTables() {
		// A view is stored as its query, and is up to date if that is the same.
		if has(table.name) && !bytes.Contains(stored, []byte(table.query)) {
			return "the command leaves out " + table.script + ", which computes the table " + table.name + " in " + name
		}
	}
	for _, kept := range keepsTable().FindAllStringSubmatch(a.usage.Ran, mostTables) {
		if a.Roles[name] != Data {
			break
		}
		if kept[1] != "" && (has(kept[1]) || a.usage.Run != nil && a.usage.Run.Lineage().isOpenForUpdate(name)) {
			return "the code computes the table " + kept[1] + " only if " + name + " does not have it, so a stored one may have been used"
		}
		if empties := regexp.MustCompile(`(?i)(?:delete\s+from|drop\s+table(?:\s+if\s+exists)?)\s+["']?` + kept[2] + `["']?\s*(?:[;"')]|$)`); kept[2] != "" && has(kept[2]) && !empties.MatchString(a.usage.Ran) {
			return "the code adds rows to the table " + kept[2] + " of " + name + " and never empties it, so stored ones may have been used"
		}
	}
	return ""
}

type computedTable struct{ name, query, script string }

// findIdleTables lists the tables of SQL that only scripts which were left out compute.
func (a *accountant) findIdleTables() (tables []computedTable) {
	for _, script := range a.commit.Names {
		if a.Roles[script] == "" && !IsAside(script) && a.commit.IsCode(script) {
			for _, found := range computesTable().FindAllStringSubmatch(a.commit.Text(script), mostTables) {
				tables = append(tables, computedTable{found[1], strings.TrimSpace(found[2]), script})
			}
		}
	}
	return tables
}

// whyStoredSheet tells of a workbook of data that also has a sheet which no code names, and which is named for results or goes into a published workbook.
func (a *accountant) whyStoredSheet(name string) string {
	sheets := sheetsOf(a.commit.Path(name))
	if a.made[name] || len(sheets) < 2 {
		return ""
	}
	code := WithoutComments(a.usage.Ran)
	for _, sheet := range sheets {
		isPassedOn := func(e Expected) bool {
			return e.MadeAs != "" && slices.Contains(sheetsOf(a.commit.Path(e.Name)), sheet)
		}
		if !strings.Contains(code, sheet) && (resultName().MatchString(sheet) || !strings.HasPrefix(sheet, "Sheet") && slices.ContainsFunc(a.Expected, isPassedOn)) {
			return "the command reads " + name + ", and does not make its sheet " + sheet
		}
	}
	return ""
}

// sheetsOf lists none for a file that is no workbook, or cannot be read.
func sheetsOf(file string) []string {
	if path.Ext(baseOf(file)) != ".xlsx" {
		return nil
	}
	sheets, _ := xlsx.Sheets(context.Background(), format.Source{Reader: bytes.NewReader(StartOf(file, mostCompared)), MaxBytes: mostCompared})
	return sheets
}

// whyChangedInPlace tells of a file that the command cannot start without, and to which it adds work of its own. Older work may survive there.
func (a *accountant) whyChangedInPlace(name string) string {
	if a.usage.Run == nil {
		return ""
	}
	ancestry, _ := a.usage.Run.Lineage().Of(name)
	isOtherData := func(other string) bool { return other != name && a.Roles[other] == Data && KindOf(other) == Table }
	if slices.Contains(ancestry.Stored, name) && slices.ContainsFunc(ancestry.Stored, isOtherData) {
		return "the command changes " + name + " in place and cannot start without it, so old results may survive there"
	}
	return ""
}

var (
	writesTable = lazyregexp.New(`\.to_(?:csv|parquet|pickle|json|excel|feather|stata)\(|\b(?:write[._](?:csv|table|tsv|rds|dta)|fwrite|saveRDS|save[zt]?(?:xt)?|dump)\(|` +
		`\bopen\(.*["']wb?["']|> *"?\$`)
	takesNames = lazyregexp.New(`(?i)argv|argparse|commandArgs|\$\{?[12]|config|ya?ml`)
	rawName    = lazyregexp.New(`(?i)(?:^|[/_.-])(?:raw|original|source|external)[/_. -]`)
)

// whyUnnamedOutput tells of a script that was not run, and that turns other committed data into a table whose name it is told elsewhere.
func (a *accountant) whyUnnamedOutput(name string) string {
	if KindOf(name) != Table || rawName().MatchString(name) {
		return ""
	}
	for _, script := range a.idleWriters() {
		mentions := a.commit.mentionsIn(script)
		inputs := where(a.unread, mentions.Names)
		if len(inputs) == 0 && takesNames().MatchString(a.commit.Text(script)) {
			inputs = where(a.unread, func(other string) bool { return !a.mentions.Names(other) && rawName().MatchString(other) })
		}
		if len(inputs) > 0 && !mentions.OnlyReads(name) {
			return "the command leaves out " + script + ", which writes a table, and never reads " + inputs[0] + "; so " + name + " may be that script's old output"
		}
	}
	return ""
}

// idleWriters lists the scripts that were not run, and that write a table but name no output.
func (a *accountant) idleWriters() []string {
	if a.unnamedWriters == nil {
		a.unnamedWriters = append([]string{}, where(a.scripts, func(script string) bool {
			if len(a.unread) == 0 || a.Roles[script] != "" || IsAside(script) {
				return false
			}
			mentions := a.commit.mentionsIn(script)
			return len(mentions.written) == 0 && writesTable().MatchString(a.commit.Text(script)) && !Fetches(WithoutComments(a.commit.Text(script)))
		})...)
	}
	return a.unnamedWriters
}
