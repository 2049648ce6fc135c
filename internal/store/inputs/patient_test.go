package inputs

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestABusyServerIsAskedAgainWithTheSameBody(t *testing.T) {
	for status, want := range map[int]int{http.StatusTooManyRequests: http.StatusOK, http.StatusServiceUnavailable: http.StatusOK, http.StatusForbidden: http.StatusForbidden} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if asked.Add(1) == 1 {
				w.WriteHeader(status)
			}
			_, _ = w.Write(body)
		}))
		client := &http.Client{Transport: Patient(&http.Transport{})}
		response, err := client.Post(server.URL, "text/plain", strings.NewReader("question"))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		server.Close()
		if response.StatusCode != want || string(body) != "question" {
			t.Errorf("after HTTP %d: got %d %q", status, response.StatusCode, body)
		}
	}
}
