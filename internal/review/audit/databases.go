package audit

import (
	"context"
	"encoding/csv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/sqlite"
)

// This file holds the tables of a SQLite database to the rules for tables that are files.

// readDatabase returns none for a file that is no database, or that is damaged or larger than mostRead.
func (a *Audit) readDatabase(ctx context.Context, name string) (tables []*table) {
	const mostRows = 2000
	if !sqlite.IsDatabase(experiment.StartOf(a.commit.Path(name), 100)) {
		return nil
	}
	stored, _ := sqlite.Tables(ctx, experiment.StartOf(a.commit.Path(name), mostRead), mostRows) // whyDatabase tells of one that gives none.
	for _, one := range stored {
		var text strings.Builder
		_ = csv.NewWriter(&text).WriteAll(one.Rows) // A Builder takes all.
		if t := newTable(name+"/"+one.Name, text.String(), a.account.Roles[name]); t != nil {
			if t.length = len(one.Rows) - 1; t.length == mostRows {
				t.length++ // It was not read to its end.
			}
			tables = append(tables, t)
		}
	}
	return tables
}

// whyDatabase tells of a table that may have been computed from another of the same database.
func (a *Audit) whyDatabase(name string) string {
	tables := a.tablesIn(name)
	if len(tables) == 0 && sqlite.IsDatabase(experiment.StartOf(a.commit.Path(name), 100)) && !experiment.IsRaw(name) {
		return "recheck cannot read the tables of " + name + ", which may hold results"
	}
	for _, t := range tables {
		if source := a.mayFollowFrom(t, tables); source != nil || len(tables) > 1 && len(t.Rows) <= shortTable && t.namesStatistic() {
			return "the command reads " + name + ", which holds the table " + strings.TrimPrefix(t.name, name+"/") + ", and does not compute that"
		}
		if why := a.whyColumnOf(t); why != "" {
			return why
		}
	}
	return ""
}
