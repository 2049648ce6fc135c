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

// present stages a review's record, its reports and any signature. The files that the report shows lie in the other dossier.
func present(ctx context.Context, r *record.Review, staged, shown dossier.Dossier, key *receipt.Key) error {
	return presentWith(ctx, r, staged, report.NewAlbum(shown), key)
}

// presentWith is present for a caller that has drawn the pictures before.
func presentWith(ctx context.Context, r *record.Review, staged dossier.Dossier, album *report.Album, key *receipt.Key) error {
	var text, page, letter bytes.Buffer
	if err := errors.Join(report.JSON(&text, r), report.ReviewHTML(ctx, &page, r, album), report.ReviewMarkdown(&letter, r)); err != nil {
		return err
	}
	err := errors.Join(
		staged.Write(dossier.RecordFile, text.Bytes()), staged.Write(dossier.ReportFile, page.Bytes()), staged.Write(dossier.TextReportFile, letter.Bytes()),
	)
	if err != nil || key == nil {
		return err
	}
	armoured, err := key.Sign(text.Bytes())
	if err != nil {
		return fmt.Errorf("--sign: %w", err)
	}
	return staged.Write(dossier.SignatureFile, armoured)
}
