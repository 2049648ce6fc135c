package svg

import (
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/drawing"
)

// numbers returns those of a list, whatever stands between them. A sign or a second point starts a new one.
func numbers(list string) (values []float64) {
	for len(list) > 0 {
		end, hasPoint := 0, false
		for ; end < len(list); end++ {
			c := list[end]
			isExponent := c|0x20 == 'e' && end > 0 && end+1 < len(list) && strings.IndexByte("+-0123456789", list[end+1]) >= 0
			isSign := (c == '-' || c == '+') && (end == 0 || list[end-1]|0x20 == 'e')
			if (c < '0' || c > '9') && !isExponent && !isSign && (c != '.' || hasPoint) {
				break
			}
			hasPoint = hasPoint || c == '.'
		}
		if value, err := strconv.ParseFloat(list[:end], 64); err == nil {
			values = append(values, value)
		}
		list = list[max(1, end):]
	}
	return values
}

const commands = "MmLlHhVvCcSsQqTtZzAa"

var operandCounts = map[byte]int{'m': 2, 'l': 2, 'h': 1, 'v': 1, 'c': 6, 's': 4, 'q': 4, 't': 2}

// A tracer follows path data, in the units of its element.
type tracer struct {
	drawing.Path
	// control is the last control point, which a smooth curve mirrors.
	at, start, control drawing.Point
}

// parsePath reports whether it read all of the data. It does not read arcs.
func parsePath(data string, m drawing.Matrix) (_ drawing.Path, whole bool) {
	if strings.Trim(data, commands+"0123456789+-.,eE \t\r\n") != "" {
		return drawing.Path{}, false
	}
	var t tracer
	for data = strings.TrimSpace(data); data != ""; {
		command, end := data[0], len(data)
		if next := strings.IndexAny(data[1:], commands); next >= 0 {
			end = next + 1
		}
		operands, count := numbers(data[1:end]), operandCounts[command|0x20]
		if data = data[end:]; command|0x20 == 'z' {
			t.Add('Z')
			t.at = t.start
			continue
		}
		if count == 0 || len(operands)%count != 0 {
			return drawing.Path{}, false
		}
		for ; len(operands) > 0; operands = operands[count:] {
			t.step(command, operands[:count])
			if command|0x20 == 'm' {
				command-- // Further pairs are lines.
			}
		}
	}
	for i, p := range t.Points {
		t.Points[i] = m.Point(p.X, p.Y)
	}
	return t.Path, true
}

func (t *tracer) step(command byte, n []float64) {
	var origin drawing.Point
	if command >= 'a' {
		origin = t.at
	}
	point := func(i int) drawing.Point { return origin.Plus(drawing.Point{X: n[i], Y: n[i+1]}) }
	quadratic := func(control, end drawing.Point) {
		t.Add('C', t.at.Plus(control.Minus(t.at).Times(2.0/3)), end.Plus(control.Minus(end).Times(2.0/3)), end)
		t.control = control
	}
	mirrored := t.at.Times(2).Minus(t.control)
	switch command | 0x20 {
	case 'm':
		t.start = point(0)
		t.Add('M', t.start)
	case 'l':
		t.Add('L', point(0))
	case 'h':
		t.Add('L', drawing.Point{X: origin.X + n[0], Y: t.at.Y})
	case 'v':
		t.Add('L', drawing.Point{X: t.at.X, Y: origin.Y + n[0]})
	case 'c':
		t.Add('C', point(0), point(2), point(4))
		t.control = point(2)
	case 's':
		t.Add('C', mirrored, point(0), point(2))
		t.control = point(0)
	case 'q':
		quadratic(point(0), point(2))
	case 't':
		quadratic(mirrored, point(0))
	}
	if t.at = t.Last(); t.Steps[len(t.Steps)-1] != 'C' {
		t.control = t.at
	}
}
