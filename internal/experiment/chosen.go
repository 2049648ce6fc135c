package experiment

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds what a search says that it found against the setting that the code goes by.

// announcesChoice is a line such as "best k = 7", with the setting's name and its value.
var announcesChoice = lazyregexp.New(`(?i)\b(?:best|optimal|optimum|selected|chosen|tuned)[ _](?:value of )?([a-z]\w*)(?: by \w+| ?\([^)]*\))?"? *(?:[=:,]| is)? *(\d*\.?\d+(?:e-?\d+)?)`)

// OtherChoice tells of a setting that some output announces, and to which some code gives just other values, or returns "". It continues "gives".
func OtherChoice(output, code string) string {
	const most = 20
	announced := map[string][]float64{}
	var names []string
	for _, found := range announcesChoice().FindAllStringSubmatch(output, most) {
		value, _ := strconv.ParseFloat(found[2], 64) // It has the form of one.
		name := strings.ToLower(found[1])
		names, announced[name] = append(names, name), append(announced[name], value)
	}
	for _, name := range names {
		sets := regexp.MustCompile(`(?im)^(?:export )?(?:(?:best|opt)_)?` + name + ` *(?:<-|:?=|:) *(\d*\.?\d+(?:e-?\d+)?)L?\s*(?:#.*)?$`)
		var typed []numeral.Numeral
		for _, found := range sets.FindAllStringSubmatch(code, -1) {
			typed = append(typed, numeral.In(found[1])...)
		}
		// A variable that is set again holds only the start of a search.
		isSetOnce := len(regexp.MustCompile(`(?im)(?:^\s*|: *|for \(?)(?:(?:best|opt)_)?`+name+`\b[\w, ]*(?:<-|=[^=]| in )`).FindAllString(code, 2)) < 2
		if len(typed) == 1 && isSetOnce && !slices.ContainsFunc(announced[name], typed[0].Rounds) {
			return name + " " + strconv.FormatFloat(announced[name][0], 'g', -1, 64) + " as the best, where the code goes by " + typed[0].Text
		}
	}
	return ""
}
