package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "93.184.215.14 172.32.0.1 100.128.0.1 2606:2800:21f::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1 255.255.255.255
			198.18.0.1 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if Public(netip.MustParseAddr(address)) != want {
				t.Errorf("Public(%s) is %v", address, !want)
			}
		}
	}
}

func TestParseEndpoint(t *testing.T) {
	for text, want := range map[string]string{
		"Example.ORG.:443": "example.org:443", "[::ffff:10.0.0.1]:80": "10.0.0.1:80", "[::1]:8080": "[::1]:8080",
		"example.org": "", "example.org:0": "", "example.org:65536": "", ":80": "", "a b:80": "", "https://example.org": "",
		"2130706433:80": "", "0x7f.1:80": "", "0x7f000001:80": "", "[fe80::1%eth0]:80": "",
	} {
		if got, err := ParseEndpoint(text); (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

// resolver stands in for DNS, so that the rules are tested with no connection.
func resolver(asked *[]string) func(context.Context, string) ([]netip.Addr, error) {
	return func(_ context.Context, host string) (addresses []netip.Addr, err error) {
		*asked = append(*asked, host)
		known := map[string]string{
			"data.example": "93.184.215.14", "other.example": "93.184.215.15", "inner.example": "10.0.0.1", "mixed.example": "127.0.0.1 93.184.215.14",
		}
		for address := range strings.FieldsSeq(known[host]) {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		if addresses == nil {
			return nil, &net.DNSError{Err: "no such host", Name: host}
		}
		return addresses, nil
	}
}

func TestRules(t *testing.T) {
	declared := Declared([]string{"Data.Example", "inner.example", "mixed.example", "gone.example", "localhost", "169.254.0.1", "other.example:8443"})
	for _, c := range []struct {
		to        string
		anyPublic bool
		allowed   []Endpoint
		want      string
	}{
		{to: "data.example:443", want: "[93.184.215.14]"},
		{to: "sub.data.example:443", want: "undeclared"},
		{to: "other.example:443", want: "undeclared"},
		{to: "other.example:8443", want: "[93.184.215.15]"},
		{to: "93.184.215.14:443", want: "undeclared"},
		{to: "other.example:443", anyPublic: true, want: "[93.184.215.15]"},
		{to: "other.example:443", allowed: []Endpoint{{"other.example", 443}}, want: "[93.184.215.15]"},
		{to: "inner.example:443", want: "private"},
		{to: "inner.example:443", anyPublic: true, want: "private"},
		{to: "inner.example:443", allowed: []Endpoint{{"inner.example", 80}}, want: "private"},
		{to: "inner.example:443", allowed: []Endpoint{{"inner.example", 443}}, want: "[10.0.0.1]"},
		{to: "inner.example:443", allowed: []Endpoint{{"10.0.0.1", 443}}, want: "[10.0.0.1]"},
		{to: "mixed.example:443", want: "[93.184.215.14]"},
		{to: "localhost:80", want: "private"},
		{to: "169.254.0.1:80", anyPublic: true, want: "private"},
		{to: "gone.example:443", want: "unreachable"},
	} {
		var asked []string
		to, _ := ParseEndpoint(c.to)
		addresses, err := Rules{Declared: declared, Allowed: c.allowed, AnyPublic: c.anyPublic, Resolve: resolver(&asked)}.Check(t.Context(), to)
		got := fmt.Sprint(addresses)
		if refusal, ok := errors.AsType[Refusal](err); ok {
			got = string(refusal.Reason)
		}
		if got != c.want || got == "undeclared" && len(asked) > 0 {
			t.Errorf("%+v: got %s, having looked up %q", c, got, asked)
		}
	}
}

func TestNamesLeftToTheUsersProxy(t *testing.T) {
	rules := Rules{AnyPublic: true, Resolve: resolver(new([]string))}
	for host, passes := range map[string]bool{"gone.example": true, "inner.example": false, "wiki": false, "service.internal": false} {
		if err := rules.checkForUpstream(t.Context(), Endpoint{host, 443}); (err == nil) != passes {
			t.Errorf("%s: %v", host, err)
		}
	}
}

// start returns a server, and a client that uses it and trusts the site.
func start(t *testing.T, rules Rules, upstream *url.URL, site *httptest.Server) (*Server, *http.Client) {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := NewServer(rules, http.ProxyURL(upstream))
	server.Serve(listener)
	t.Cleanup(func() { server.Close() })
	transport := site.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	return server, &http.Client{Transport: transport}
}

func fetch(client *http.Client, address string) string {
	response, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestServerCarriesOnlyWhatIsAllowed(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "page ", r.URL.RawQuery) })
	for _, site := range []*httptest.Server{httptest.NewServer(page), httptest.NewTLSServer(page)} {
		t.Cleanup(site.Close)
		at, _ := ParseEndpoint(site.Listener.Addr().String())

		server, client := start(t, Rules{Allowed: []Endpoint{at}}, nil, site)
		if got := fetch(client, site.URL+"/?a;b"); got != "page a;b" || !slices.Equal(server.Close().Reached, []string{at.String()}) {
			t.Errorf("allowed: got %q and %+v", got, server.Close())
		}
		server, client = start(t, Rules{Declared: []Endpoint{at}, AnyPublic: true}, nil, site)
		want := []Refusal{{Host: at.String(), Reason: Private, Times: 1}}
		if got := fetch(client, site.URL); strings.HasPrefix(got, "page") || !slices.Equal(server.Close().Refused, want) {
			t.Errorf("declared only: got %q and %+v", got, server.Close())
		}
	}
}

func TestServerGoesThroughTheUsersProxy(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "page") }))
	defer site.Close()
	at, _ := ParseEndpoint(site.Listener.Addr().String())
	rules := Rules{Allowed: []Endpoint{at}}
	inner := NewServer(rules, http.ProxyURL(nil))
	defer inner.Close()
	users := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dXNlcjp3b3Jk" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		inner.handle(w, r)
	}))
	defer users.Close()
	via, _ := url.Parse(users.URL)

	server, client := start(t, rules, via, site)
	fetch(client, site.URL)
	if refused := server.Close().Refused; len(refused) != 1 || !strings.Contains(refused[0].Error(), "407") {
		t.Errorf("with no password: %+v", refused)
	}
	_, client = start(t, rules, &url.URL{Scheme: "http", Host: via.Host, User: url.UserPassword("user", "word")}, site)
	if got := fetch(client, site.URL); got != "page" {
		t.Errorf("got %q", got)
	}
}

func TestGivingUpBeforeTheProxyDoesIsRecorded(t *testing.T) {
	site := httptest.NewServer(nil)
	defer site.Close()
	for _, address := range []string{"http://slow.example:1", "https://slow.example:1"} {
		asked := make(chan struct{})
		server, client := start(t, Rules{AnyPublic: true, Resolve: func(context.Context, string) ([]netip.Addr, error) {
			close(asked)
			<-t.Context().Done()
			return nil, context.Canceled
		}}, nil, site)
		go fetch(client, address)
		<-asked
		if refused := server.Close().Refused; len(refused) != 1 || refused[0].Reason != Unreachable {
			t.Errorf("%s: %+v", address, refused)
		}
	}
}
