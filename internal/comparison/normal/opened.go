package normal

import (
	"context"

	"github.com/recheck/recheck/internal/format"
)

// Opened is a member's view, for a pass over it that is not this package's.
type Opened struct{ r *reader }

// Open decodes a member as Read does. What it returns must be closed, even with an error.
func Open(ctx context.Context, job Job) (o *Opened, err error) {
	o = &Opened{newReader(ctx, job)}
	upTo := formatLayer
	if job.Format.Shape == format.Text {
		upTo = payloadLayer
	}
	o.r.view, err = o.r.open(upTo)
	return o, err
}

func (o *Opened) Read(p []byte) (int, error) { return o.r.view.Read(p) }

// Blocks returns the view if it offers its numbers in binary, and else nil.
func (o *Opened) Blocks() format.BlockView {
	blocks, _ := o.r.view.source.(format.BlockView)
	return blocks
}

// Blame returns the Result for an error of the view that is the evidence's fault, and any other error as it is.
func (o *Opened) Blame(err error) (*Result, error) {
	fault, err := o.r.blame(err)
	return &Result{Unreadable: true, Faults: []Fault{fault}}, err
}

// Stamp adds to a Result what was seen of the member's compression, once the view has been read to its end.
func (o *Opened) Stamp(result *Result) { o.r.stamp(result) }

// Close releases the member.
func (o *Opened) Close() { o.r.close() }
