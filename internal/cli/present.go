package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
)

// present stages a review's record, its report and any signature. The files that the report shows lie in the other dossier.
func present(ctx context.Context, r *record.Review, staged, shown dossier.Dossier, key *receipt.Key) error {
	var text, page bytes.Buffer
	if err := errors.Join(report.JSON(&text, r), report.ReviewHTML(ctx, &page, r, shown)); err != nil {
		return err
	}
	if err := errors.Join(staged.Write(dossier.RecordFile, text.Bytes()), staged.Write(dossier.ReportFile, page.Bytes())); err != nil || key == nil {
		return err
	}
	armoured, err := key.Sign(text.Bytes())
	if err != nil {
		return fmt.Errorf("--sign: %w", err)
	}
	return staged.Write(dossier.SignatureFile, armoured)
}
