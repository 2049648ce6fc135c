package lfs

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/redact"
)

const (
	// batchSize is the most objects that hosts answer for at once.
	batchSize = 100
	// linkLife is how long a link is trusted if the server does not say.
	linkLife = 5 * time.Minute
)

// An action is a request as the batch API describes it.
type action struct {
	Href      string            `json:"href"`
	Header    map[string]string `json:"header"`
	ExpiresIn int64             `json:"expires_in"`
}

type batchRequest struct {
	Operation string   `json:"operation"`
	Transfers []string `json:"transfers"`
	Objects   []object `json:"objects"`
}

// A location is the server's answer for one object.
type location struct {
	OID     string `json:"oid"`
	Actions struct {
		Download action `json:"download"`
	} `json:"actions"`
	Error explanation `json:"error"`
	// staleAt is when it must be asked for again.
	staleAt time.Time
}

// An explanation is a server's reason for a refusal.
type explanation struct {
	Message string `json:"message"`
}

// locate says where an object is. It asks for the objects that are next in line too, and no further ahead, since links soon expire.
func (s *server) locate(ctx context.Context, o object) (action, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !time.Now().Before(s.located[o.OID].staleAt) {
		// Several are fetched at a time, so a few of those before it may still be waiting.
		next := s.wanted[max(0, slices.Index(s.wanted, o)-atOnce):]
		if err := s.askFor(ctx, next[:min(len(next), batchSize)]); err != nil {
			return action{}, err
		}
	}
	found := s.located[o.OID]
	if found.Actions.Download.Href == "" {
		return action{}, fmt.Errorf("the server does not give it (%q); its author may not have pushed it", excerpt.Start(found.Error.Message, 200))
	}
	return found.Actions.Download, nil
}

func (s *server) askFor(ctx context.Context, objects []object) error {
	const mediaType, largestAnswer = "application/vnd.git-lfs+json", 16 << 20
	question, err := json.Marshal(batchRequest{"download", []string{"basic"}, objects})
	if err != nil {
		return err
	}
	batch := action{Href: s.endpoint + "/objects/batch", Header: map[string]string{"Accept": mediaType, "Content-Type": mediaType}}
	body, err := s.send(ctx, http.MethodPost, batch, question)
	if err != nil {
		return err
	}
	defer body.Close()
	var answer struct {
		Objects []location `json:"objects"`
	}
	if err := json.UnmarshalRead(io.LimitReader(body, largestAnswer), &answer); err != nil || len(answer.Objects) == 0 {
		return fmt.Errorf("%s does not answer as a Git LFS server", redact.Links(s.endpoint))
	}
	for _, found := range answer.Objects {
		life := linkLife
		if seconds := found.Actions.Download.ExpiresIn; seconds > 0 && seconds < int64(2*linkLife/time.Second) {
			life = time.Duration(seconds) * time.Second / 2
		}
		found.staleAt = time.Now().Add(life)
		s.located[found.OID] = found
	}
	return nil
}
