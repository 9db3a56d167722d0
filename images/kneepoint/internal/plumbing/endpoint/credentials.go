package endpoint

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Credentials are a token, or a username and a password, or nothing.
type Credentials struct{ Token, Username, Password string }

// Transport sends the credentials to the server at a URL. It follows no redirect to another server, such as a
// sign-in page, which would get them too.
func (c Credentials) Transport(server string) (http.RoundTripper, error) {
	parsed, err := Download(server)
	if err != nil {
		return nil, err
	}
	// A value that was read from a file usually ends in a newline.
	for _, value := range []*string{&c.Token, &c.Username, &c.Password} {
		*value = strings.TrimRight(*value, "\r\n")
	}
	return onlyTo{parsed, c}, nil
}

type onlyTo struct {
	server *url.URL
	Credentials
}

func (o onlyTo) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != o.server.Scheme || request.URL.Host != o.server.Host {
		return nil, fmt.Errorf("%s redirects to another server: give the address at which its API answers", o.server)
	}
	request = request.Clone(request.Context())
	if o.Token != "" {
		request.Header.Set("Authorization", "Bearer "+o.Token)
	} else if o.Username != "" {
		request.SetBasicAuth(o.Username, o.Password)
	}
	return http.DefaultTransport.RoundTrip(request)
}
