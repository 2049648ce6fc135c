package inputs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/text/redact"
)

const maxRedirects = 10

// rootCAs is nil, for the system's, except in tests.
var rootCAs *x509.CertPool

type dialFunc = func(ctx context.Context, network, addr string) (net.Conn, error)

// final is a failure to connect or a refusal of ours. A retry changes it only if the host answered before.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// unreachable is a failure of the network to make a connection.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

func newClient(dial dialFunc) *http.Client {
	transport := &http.Transport{
		// Go would otherwise unpack a gzip-labelled body, and so change its hash.
		DisableCompression: true,
		ForceAttemptHTTP2:  true,
		TLSClientConfig:    &tls.Config{RootCAs: rootCAs},
	}
	if dial == nil {
		transport.Proxy = http.ProxyFromEnvironment
		dial = (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	}
	transport.DialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, final{err}
		}
		return conn, nil
	}
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if next.URL.Scheme != "https" {
		return final{fmt.Errorf("it redirects to %s, which is not https", redact.Links(next.URL.String()))}
	}
	if len(earlier) > maxRedirects {
		return final{fmt.Errorf("it redirects more than %d times", maxRedirects)}
	}
	next.Header.Del("Referer") // it would hand a signed URL to the next host
	return nil
}

// get asks for the bytes of address, unencoded, from an offset on.
func get(ctx context.Context, client *http.Client, address string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "https" {
		return nil, errors.New("it is not an https URL")
	}
	request.Header.Set("User-Agent", "recheck")
	request.Header.Set("Accept", "*/*")
	request.Header.Set("Accept-Encoding", "identity")
	if from > 0 {
		request.Header.Set("Range", "bytes="+strconv.FormatInt(from, 10)+"-")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, classify(err)
	}
	return response, nil
}

func classify(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL in it may hold credentials
	}
	_, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w; if a private authority signed it, add that to this system's trusted certificates", err)
	case errors.As(err, new(final)) && isNetwork:
		return unreachable{fmt.Errorf("%w; check the URL, the network and any proxy", err)}
	case errors.As(err, new(final)), errors.Is(err, http.ErrSchemeMismatch), errors.As(err, new(tls.RecordHeaderError)):
		return err
	case errors.Is(err, io.EOF):
		return retryable{error: errors.New("the server closed the connection")}
	}
	return retryable{error: err}
}

// refusal explains an answer that is not the file.
func refusal(response *http.Response) error {
	code := response.StatusCode
	answer := strings.TrimSpace(fmt.Sprintf("the server answered HTTP %d %s", code, http.StatusText(code)))
	wait, asked := askedWait(response.Header, time.Now())
	if wait > longestWait {
		answer += fmt.Sprintf(", and asks for a wait of %v", wait.Round(time.Second))
	}
	switch {
	case code == http.StatusAccepted && response.Header.Get("X-Amzn-Waf-Action") != "":
		return fmt.Errorf("%s with a challenge that only a browser can answer; use the host's link for programs, such as its API's", answer)
	case code == http.StatusAccepted:
		return retryable{error: fmt.Errorf("%s, so the file is not ready", answer), wait: wait, patient: true}
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code == http.StatusTooEarly, code >= 500,
		code == http.StatusForbidden && asked: // as GitHub answers at a rate limit
		return retryable{error: errors.New(answer), wait: wait, patient: wait > 0}
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("%s; the file is not public, or its link has expired", answer)
	}
	return fmt.Errorf("%s; check the input's url", answer)
}
