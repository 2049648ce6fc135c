package report

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Class     string        `xml:"classname,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	SystemOut string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each check. UNVERIFIABLE is an error, not a failure.
// It keeps to the attributes of junit-10.xsd, by which Jenkins validates a report.
func (p *Publication) JUnit(w io.Writer) error {
	class := "recheck." + p.command
	suite := junitSuite{junitTotals: junitTotals{Name: "recheck", Tests: len(p.checks) + len(p.skipped)}, Skipped: len(p.skipped)}
	total := 0.0
	for _, c := range p.checks {
		seconds := 0.0
		if c.Result != nil {
			seconds = c.Result.WallSeconds
		}
		total += seconds
		testCase := junitCase{Name: Line(c.Name), Class: class, Time: junitTime(seconds)}
		outcome := &junitOutcome{Type: c.Verdict, Message: c.Verdict + ": " + Line(c.Reason), Text: c.transcript()}
		switch {
		case c.passed():
			testCase.SystemOut = outcome.Text
		case c.unverifiable():
			testCase.Error = outcome
			suite.Errors++
		default:
			testCase.Failure = outcome
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	for _, s := range p.skipped {
		suite.Cases = append(suite.Cases, junitCase{
			Name: Line(s.ID), Class: class, Time: junitTime(0), Skipped: &junitOutcome{Message: Line(s.Reason)},
		})
	}
	suite.Time = junitTime(total)
	text, err := xml.MarshalIndent(junitSuites{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
