package numeral

import (
	"strings"
	"testing"
)

func TestNumbersAreToldFromNamesVersionsAndFormats(t *testing.T) {
	for text, want := range map[string]string{
		"x = -1.5 + 2e-3 * .25":        "1.5 2e-3 .25",
		"P003 x2 1.2.3 3rd é4":         "",
		`"%.3f {v:.2f} %5d" $1 ${2}`:   "",
		`"mean\n17.8\t4" n <- 48L, 7.`: "17.8 4 48 7",
		"$0.37$ & $-$4 & $120":         "0.37 4 120",
		"発芽57％ 12個":                    "57 12",
		"a,1,2.50,(3)":                 "1 2.50 3",
	} {
		var got []string
		for _, n := range In(text) {
			got = append(got, n.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %s", text, got, want)
		}
	}
}

func TestAMinusIsToldFromADash(t *testing.T) {
	for text, want := range map[string]Sign{
		"-1": Minus, "(−1": Minus, "a & $-$1": Minus, "a & --1": Minus, "a,-1": Minus, "| –1": Minus, `"b\n-1`: Minus,
		"1": Plus, "+1": Plus, "- a: 1": Plus, "2-1": Either, "2--1": Either, "x-1": Either, "a – 1": Either, "- 1": Either,
	} {
		if found := In(text); found[len(found)-1].Sign != want {
			t.Errorf("%s has the sign %d, want %d", text, found[len(found)-1].Sign, want)
		}
	}
}

func TestAMeasuredNumberIsToldFromAChosenOne(t *testing.T) {
	for _, n := range In("0.37 50.8 17.869 1.3e-5 12.125 0.048") {
		if !n.IsOdd() {
			t.Errorf("%s is not odd", n.Text)
		}
	}
	for _, n := range In("1.75 52.5 0.25 3.2 147 1.96 1.6449 3.14159 273.15 9.81 0.975 1e-8 2.0") {
		if n.IsOdd() {
			t.Errorf("%s is odd", n.Text)
		}
	}
}

func TestValuesGiveTheirRoundings(t *testing.T) {
	var v Values
	v.AddIn("-35.348 0.8731 0.0000132")
	for text, want := range map[string]bool{"-35.35": true, "−35": true, "35.35": false, "a - 35.35": true, "-35.34": false, "-87.3": false, "87.3": true, "1.3e-5": true, "1.4e-5": false, "0.88": false} {
		if got := v.Give(In(text)[0]); got != want {
			t.Errorf("Give(%s) = %v", text, got)
		}
	}
	if got := Replace("a1 = 17.8 + 0.09 + 0", Numeral.Other); got != "a1 = 27.8 + 0.08 + 1" {
		t.Error(got)
	}
}
