package published

import (
	"strings"
	"testing"
)

func TestAgrees(t *testing.T) {
	for _, c := range []struct {
		value           Value
		agree, disagree string
	}{
		{Value{Published: "0.87"}, "0.87|0.8749|0.865|0.875|8.7e-1|.87|+0.87|0,87|8.7D-01", "0.8751|0.86499999999999999999|-0.87|87|nan|NA|-Inf"},
		{Value{Published: "0.870"}, "0.87|0.8705", "0.8706"},
		{Value{Published: "−1.20"}, "-1.2|-1.205", "1.2|-1.21"},
		{Value{Published: "19,609"}, "19609|19609.5|19 609", "19610"},
		{Value{Published: "010"}, "10", "8"},
		{Value{Published: "1.2 × 10⁻⁵"}, "0.0000125|1.2e-5", "0.0000126|1.2"},
		{Value{Published: `1.2\times10^{3}`}, "1250|1150", "1251"},
		{Value{Published: "87%", Scale: "100"}, "0.865|0.875", "87|0.88"},
		{Value{Published: "9007199254740993"}, "9007199254740993", "9007199254740992"},
		{Value{Published: "-1.20", Abs: "0.05"}, "-1.25|-1.15", "-1.2501"},
		{Value{Published: "-200", Rel: "0.1", Abs: "1"}, "-221|-179", "-221.1|200"},
		{Value{Published: "0.87", Abs: "0"}, "0.870", "0.871"},
		{Value{AtLeast: "2"}, "2|1e9", "1.999|nan|inf"},
		{Value{Published: "3.1", AtLeast: "2", AtMost: "5"}, "2|5", "5.01"},
		{Value{Published: "3.1", Abs: "2", AtLeast: "2"}, "2|5.1", "1.9|5.2"},
		{Value{Published: "<0.001", AtMost: "0.001"}, "2e-16", "0.002"},
		{Value{Published: "placebo"}, "placebo| placebo ", "Placebo|placebo2|1"},
	} {
		for want, list := range map[bool]string{true: c.agree, false: c.disagree} {
			for observed := range strings.SplitSeq(list, "|") {
				if got, err := c.value.Agrees(observed); got != want || err != nil {
					t.Errorf("%v against %q: got %v, %v", c.value, observed, got, err)
				}
			}
		}
	}
}

func TestDoubtIsNoDisagreement(t *testing.T) {
	for _, c := range [][3]string{
		{"0.87", "np.float64(0.87)", "more than a number"},
		{"0.87", "0.87,", "more than a number"},
		{"0.87", "1e999999999", "more than a number"},
		{"1.234", "1,234", "the comma of"},
		{"1,234", "1.234", "the comma of the published"},
	} {
		if got, err := (Value{Published: c[0]}).Agrees(c[1]); got || err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, %v", c, got, err)
		}
	}
}

func TestStands(t *testing.T) {
	for _, c := range [][3]string{
		{"a mean of 0.87", "We found a mean\r\n  of\u00a00.87.|a mean of 0.875, then a mean of 0.87", "a mean of 0.875|data mean of 0.87|a mean of 0.89"},
		{"0.87", "(0.87)|0.80-0.87|0.80--0.87|0.87,0.88|0.87%", "10.87|-0.87|−0.87|0.87e-3|0.871"},
		{"40", "40 of 50|scores 40.|n=40, so", "140|0.40|40.5|40,000"},
		{"609", "12, 609", "19,609"},
		{"-1.20", "β = −1.20", "1.20"},
	} {
		for want, list := range map[bool]string{true: c[1], false: c[2]} {
			for text := range strings.SplitSeq(list, "|") {
				if Stands(c[0], text) != want {
					t.Errorf("%q in %q: want %v", c[0], text, want)
				}
			}
		}
	}
}
