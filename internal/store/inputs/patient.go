package inputs

import (
	"errors"
	"io"
	"net/http"
	"syscall"
	"time"
)

// Patient returns a transport that waits out a busy server by the same rules as a download. When it gives up, it returns the last answer.
func Patient(transport *http.Transport) http.RoundTripper { return patientTransport{transport} }

type patientTransport struct{ *http.Transport }

func (t patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var waits backoff
	for attempts := 1; ; attempts++ {
		response, err := t.Transport.RoundTrip(request)
		failure, again := mayPass(response, err)
		if !again || attempts >= maxAttempts || request.Body != nil && request.Body != http.NoBody && request.GetBody == nil {
			return response, err
		}
		pause, goOn := waits.after(failure)
		if !goOn {
			return response, err
		}
		if response != nil {
			response.Body.Close()
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(pause):
		}
		if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// mayPass reports whether an exchange ended in a failure that another attempt may get past.
func mayPass(response *http.Response, err error) (retryable, bool) {
	if err != nil {
		return retryable{error: err}, errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
	}
	if response.StatusCode < http.StatusBadRequest {
		return retryable{}, false
	}
	return errors.AsType[retryable](refusal(response))
}
