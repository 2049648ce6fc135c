package svg

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/imagefile"
	"github.com/recheck/recheck/internal/format/markup"
)

// ReadEmbedded gives each attribute that is a picture's data: URL the view of that picture.
func ReadEmbedded(ctx context.Context, source format.Source, document *markup.Node) error {
	count := 0
	for n := range document.Elements() {
		for i, a := range n.Attributes {
			mediaType, file, ok := decodeURL(a.Value)
			if !ok {
				continue
			}
			count++
			view, err := Embedded(ctx, source.Within(fmt.Sprintf("picture %d", count), nil), mediaType, file)
			if err != nil {
				return err
			}
			n.Attributes[i].View = append(append([]byte(`{"picture":`), view...), '}')
		}
	}
	return nil
}

// Embedded returns the view of a picture inside a document. One that cannot be read is compared by its bytes.
func Embedded(ctx context.Context, source format.Source, mediaType string, file []byte) (json.RawMessage, error) {
	if mediaType != "image/svg+xml" {
		return imagefile.Embedded(ctx, source, file)
	}
	// Each drawing within a drawing takes a good part of the depth, so that they cannot nest without end.
	source.MaxDepth = min(source.MaxDepth, 1000) - 100
	view, err := Read(ctx, source, file)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, format.ErrTooLarge):
		return nil, err
	case err != nil:
		return json.Marshal(format.Digest(file))
	}
	return view, nil
}

func decodeURL(value string) (mediaType string, file []byte, ok bool) {
	if !strings.HasPrefix(value, "data:image/") {
		return "", nil, false
	}
	header, data, _ := strings.Cut(value[len("data:"):], ",")
	mediaType, _, _ = strings.Cut(header, ";")
	data, err := url.PathUnescape(data)
	if err != nil || !strings.HasSuffix(header, ";base64") {
		return mediaType, []byte(data), err == nil
	}
	file, ok = DecodeBase64(data)
	return mediaType, file, ok
}

// DecodeBase64 passes over white space, as browsers do.
func DecodeBase64(text string) (file []byte, ok bool) {
	file, err := base64.StdEncoding.Strict().DecodeString(strings.Join(strings.Fields(text), ""))
	return file, err == nil
}
