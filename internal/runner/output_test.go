package runner

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/text/redact"
)

func TestSearchAgreesWithWholeTextHoweverItIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab\r\n"[random.IntN(4)]
		}
		return string(letters)
	}
	for range 5000 {
		stream, sought := text(random.IntN(30)), []string{text(1 + random.IntN(5)), text(1 + random.IntN(3))}
		s := newSearch(sought).withAnchored(sought)
		for rest := stream; rest != ""; {
			n := random.IntN(min(len(rest), 4) + 1)
			s.feed([]byte(rest[:n]))
			rest = rest[n:]
		}
		for _, needle := range sought {
			if want := strings.Contains(lineEnds.Replace(stream), lineEnds.Replace(needle)); s.saw(needle) != want {
				t.Fatalf("%q in %q: want %v", needle, stream, want)
			}
			if want := strings.Contains("\n"+lineEnds.Replace(stream)+"\n", lineEnds.Replace(needle)); s.sawAnchored(needle) != want {
				t.Fatalf("%q anchored in %q: want %v", needle, stream, want)
			}
		}
	}
}

func TestOutputKeepsBothEndsInBoundedMemory(t *testing.T) {
	var o output
	chunk := []byte(strings.Repeat("x", 4096))
	_, _ = o.Write([]byte("head"))
	for range 1000 {
		_, _ = o.Write(chunk)
	}
	_, _ = o.Write([]byte("tail"))
	if held := cap(o.head) + cap(o.tail); held > 10*keptBytes {
		t.Errorf("holds %d bytes", held)
	}
	kept := o.String()
	if !strings.HasPrefix(kept, "headx") || !strings.HasSuffix(kept, "xtail") || !strings.Contains(kept, "[... 4030472 bytes left out ...]") {
		t.Errorf("kept %.20q ... %q", kept, kept[len(kept)-20:])
	}
}

func TestCutOutputKeepsNoHalfOfAnAddress(t *testing.T) {
	const line = "fetching https://ZZZ:ZZZZZZ@example.org/a?token=ZZZZZZ\n"
	for shift := range len(line) {
		var o output
		padding := strings.Repeat(" ", shift)
		_, _ = o.Write([]byte(padding + strings.Repeat(line, 3*keptBytes/len(line)) + padding))
		if kept := redact.Credentials(o.String()); strings.Contains(kept, "Z") || !strings.Contains(kept, "bytes left out") {
			t.Fatalf("shifted by %d, the cut reads %q", shift, kept[strings.Index(kept, "[...")-len(line):][:4*len(line)])
		}
	}
}
