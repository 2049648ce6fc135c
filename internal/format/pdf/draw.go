package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os/exec"
	"strconv"
	"time"

	"github.com/recheck/recheck/internal/format/raster"
)

const (
	// drawnSide is the longer side of a drawn page, in pixels.
	drawnSide = 1200
	drawTime  = 20 * time.Second
)

// drawPage returns a page as pdftoppm draws it. It has no part in a verdict.
func drawPage(ctx context.Context, file []byte, page int) raster.Frames {
	return raster.Still(func() (*raster.Frame, error) {
		program, err := exec.LookPath("pdftoppm")
		if err != nil {
			return nil, errors.New("its pages are not shown, since pdftoppm is not installed; it comes with Poppler")
		}
		ctx, cancel := context.WithTimeout(ctx, drawTime)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, "-png", "-singlefile", "-f", strconv.Itoa(page), "-scale-to", strconv.Itoa(drawnSide), "-")
		cmd.Stdin, cmd.Env = bytes.NewReader(file), []string{}
		drawn, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("pdftoppm could not draw page %d: %w", page, err)
		}
		m, err := png.Decode(bytes.NewReader(drawn))
		if err != nil {
			return nil, fmt.Errorf("pdftoppm could not draw page %d: %w", page, err)
		}
		return raster.FromImage(m), nil
	})
}
