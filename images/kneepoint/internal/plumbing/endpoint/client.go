package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// Client is for a monitoring server's API. It refuses redirects and web pages, since a sign-in page answers 200 too,
// and a write that ended there would pass for stored. transport may be nil, and a timeout of 0 is none.
func Client(transport http.RoundTripper, timeout time.Duration) *http.Client {
	return &http.Client{Transport: apiOnly{cmp.Or(transport, http.DefaultTransport)}, Timeout: timeout}
}

type apiOnly struct{ http.RoundTripper }

func (a apiOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	var instead string
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		// The rest of a sign-in page's address may hold a token.
		instead = fmt.Sprintf("redirects to %s://%s%s", to.Scheme, to.Host, to.EscapedPath())
	} else if response.StatusCode/100 == 2 && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		instead = "answers with a web page"
	} else {
		return response, nil
	}
	_ = response.Body.Close()
	return nil, fmt.Errorf("the server %s: give the address at which its API answers without a sign-in page", instead)
}

// Fetch starts to download a file, whose body the caller closes. A closed network shows in seconds, while a large file may take minutes.
func Fetch(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		ResponseHeaderTimeout: 30 * time.Second,
	}
	response, err := (&http.Client{Transport: transport, Timeout: 5 * time.Minute}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; on a closed network, give a copy that the cluster can reach", err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	return response.Body, nil
}
