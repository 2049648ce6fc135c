package audit

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file explains the pictures that the command left alone. A chart and a diagram look alike, so a drawing needs its authors' word.

var (
	isNamedDrawing = lazyregexp.New(`(?i)logo|icon|badge|banner|photo|schem|apparatus|set_?up|workflow|pipeline|architecture|diagram|\bdag\b`)
	// drawingTool is how a program for drawing by hand signs a picture.
	drawingTool = lazyregexp.New(`(?i)draw\.io|mxfile|excalidraw|graphviz|biorender`)
	svgMark     = lazyregexp.New(`<(?:rect|circle|ellipse|path|line|polyline|polygon|image)\b`)
)

func (a *Audit) whyPicture(ctx context.Context, name string, origin experiment.Origin) string {
	const leastPage, fewMarks = 60, 40
	stored := experiment.StartOf(a.commit.Path(name), mostRead)
	isDrawn := origin == experiment.Outside || origin != experiment.Own && (isNamedDrawing().MatchString(name) || isMaterial().MatchString(name) || drawingTool().Match(stored))
	if script := a.mayBeDrawnBy(name); script != "" && origin != experiment.Outside {
		return name + " may be the work of " + script + ", which the command does not run"
	}
	switch {
	case hasSuffix(name, ".svg"):
		// A few boxes with words that are not the data's are a diagram, which may still give counts.
		lines, marks := markupLines(string(stored)), len(svgMark().FindAll(stored, fewMarks))
		isOfData := func(l line) bool { return len(a.labelsIn(l.text)) > 0 || len(wordsOf(l.text)) == 0 }
		if isDrawn || marks < 2 || marks < fewMarks && len(lines) > 1 && !slices.ContainsFunc(lines, isOfData) && origin != experiment.Own && !drawsBarsOfSVG(stored) {
			return a.whyNotBorne(ctx, name, lines)
		}
	case hasSuffix(name, ".pdf"):
		lines, _ := a.linesOf(ctx, name)
		words := 0
		for _, l := range lines {
			words += len(wordsOf(l.text))
		}
		if isDrawn || isWithData().MatchString(name) && origin != experiment.Own || len(stored) < leastPicture && lines == nil && !experiment.IsSignedPlot(stored) {
			return ""
		}
		if words >= leastPage && slices.ContainsFunc(lines, func(l line) bool { return isWordy(l.text) }) || slices.Contains(a.papers, name) {
			return a.whyNotBorne(ctx, name, lines)
		}
	case isDrawn, origin != experiment.Own && a.isImageData(name), !hasSuffix(name, ".eps .ps .pgf .tikz") && origin != experiment.Own && !a.mayBeChart(ctx, stored, a.commit.IsReported(name)):
		return ""
	}
	return name + " may be a chart of results, and the command does not make it"
}

var (
	svgBox  = lazyregexp.New(`<rect\b[^>]*>`)
	svgSize = lazyregexp.New(`\s(width|height)=["']([\d.]+)`)
)

// drawsBarsOfSVG reports whether a drawing has three boxes of one thickness and of different lengths.
func drawsBarsOfSVG(stored []byte) bool {
	const leastBars = 3
	lengths := map[string][]string{}
	for _, box := range svgBox().FindAllString(string(stored), -1) {
		if sizes := svgSize().FindAllString(box, 2); len(sizes) == 2 && !strings.Contains(box, " rx=") {
			lengths[sizes[0]], lengths[sizes[1]] = append(lengths[sizes[0]], sizes[1]), append(lengths[sizes[1]], sizes[0])
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(lengths)), func(all []string) bool { return countDistinct(all) >= leastBars })
}

// nodeOfTikZ holds a node's label, and isOfTheory is how authors call a graph that they chose.
var (
	nodeOfTikZ = lazyregexp.New(`\bnode\b[^{;]*\{([^{};]*)\}`)
	// edgeInText is a line of Mermaid or Graphviz.
	edgeInText = lazyregexp.New(`(?m)^\s*"?(\w+)"?(?:\[[^\]]*\])? *(?:-[-.]*[->]|==+>?)(?:\|[^|]*\|)? *"?(\w+)`)
	isOfTheory = lazyregexp.New(`(?i)schem|\bdag\b|causal|conceptual|hypothesi[sz]ed|assumed|flow ?chart`)
)

// whyGraph tells of a typed drawing whose nodes are things that a result sets side by side. Its edges may then be findings.
func (a *Audit) whyGraph(name string) string {
	const leastNodes = 3
	var nodes []string
	for _, found := range nodeOfTikZ().FindAllStringSubmatch(a.commit.Text(name), -1) {
		if words := wordsOf(found[1]); len(words) == 1 && (a.isLabel(words[0]) || a.columns[words[0]]) {
			nodes = append(nodes, words[0])
		}
	}
	edges := edgeInText().FindAllStringSubmatch(strings.ToLower(a.commit.Text(name)), -1)
	for _, edge := range edges {
		nodes = append(nodes, slices.DeleteFunc(slices.Clone(edge[1:]), func(node string) bool { return !a.isLabel(node) && !a.columns[node] || slices.Contains(nodes, node) })...)
	}
	if len(nodes) < leastNodes || a.givesEdges(edges) || a.originOfFile(name) == experiment.Outside || isOfTheory().MatchString(a.commit.TextOf([]string{name, a.commit.IncludedBy(name)})) {
		return ""
	}
	pairs := func(row string) bool {
		return slices.ContainsFunc(nodes[1:], func(node string) bool { return slices.Contains(wordsOf(row), node) })
	}
	if slices.ContainsFunc(a.byWord[nodes[0]], pairs) {
		return name + " draws links between " + excerpt.List(nodes, 3) + ", which the results also pair, and the command does not make it"
	}
	return ""
}

// givesEdges reports whether an output pairs the nodes of each of some edges on a line, and has no more such lines.
func (a *Audit) givesEdges(edges [][]string) bool {
	isNode := func(word string) bool { return a.isLabel(word) || a.columns[word] }
	return len(edges) > 0 && slices.ContainsFunc(a.outputs, func(output string) bool {
		var pairs [][]string
		for one := range strings.Lines(strings.ToLower(output)) {
			if nodes := slices.DeleteFunc(wordsOf(one), func(word string) bool { return !isNode(word) }); len(nodes) == 2 {
				pairs = append(pairs, nodes)
			}
		}
		isPair := func(edge []string) bool {
			return slices.ContainsFunc(pairs, func(pair []string) bool { return slices.Contains(pair, edge[1]) && slices.Contains(pair, edge[2]) })
		}
		others := slices.DeleteFunc(slices.Clone(edges), isPair)
		// A header may pair two columns.
		return len(others) == 0 && (len(pairs) == len(edges) || len(pairs) == len(edges)+1 && a.columns[pairs[0][0]] && !a.columns[edges[0][1]])
	})
}

// mayBeDrawnBy returns a script that was not run, and that has a picture's folder and its bare suffix, or "".
func (a *Audit) mayBeDrawnBy(name string) string {
	if path.Dir(name) == "." || isWithData().MatchString(name) {
		return ""
	}
	for _, script := range a.commit.Scripts() {
		code := a.commit.Text(script)
		isBare := func(before string) bool { return strings.Contains(code, before+path.Ext(name)) }
		if a.account.Roles[script] == experiment.Other && slices.ContainsFunc([]string{`"`, "'", "}", "%s"}, isBare) && experiment.HoldsWord(code, path.Base(path.Dir(name))) {
			return script
		}
	}
	return ""
}

// mayBeChart reports whether the pixels of a picture are neither blank nor a photograph's.
func (a *Audit) mayBeChart(ctx context.Context, stored []byte, isReported bool) bool {
	picture, err := figure.Decode(ctx, stored)
	if err != nil {
		return len(stored) >= leastPicture
	}
	// A heat map has no plain ground either.
	return !figure.IsBlank(picture) && (figure.IsDrawing(picture) || isReported && !bytes.HasPrefix(stored, []byte("\xff\xd8")) || a.makesGroundless())
}

// findGroundless reports whether one of the first pictures that the run made has no plain ground.
func (a *Audit) findGroundless(ctx context.Context) bool {
	const most = 8
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(a.run.Outputs)), func(name string) bool { return !hasSuffix(name, ".png .jpg .jpeg .tif .tiff .gif") })
	return slices.ContainsFunc(names[:min(len(names), most)], func(name string) bool {
		picture, err := figure.Decode(ctx, experiment.StartOf(a.run.Outputs[name].Path(), mostRead))
		return err == nil && !figure.IsDrawing(picture)
	})
}

// leastPicture is the size below which a file that cannot be read shows nothing.
const leastPicture = 512

// isImageData reports whether a picture is one of many in a folder of data.
func (a *Audit) isImageData(name string) bool {
	const many = 5
	return isWithData().MatchString(name) && len(a.commit.Beside(name)) >= many
}
