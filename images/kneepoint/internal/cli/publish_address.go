package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
)

// address is a server's URL, or empty.
type address string

func (a *address) clean(flag string) error {
	text := strings.TrimSpace(string(*a))
	if *a = ""; text == "" {
		return nil
	}
	server, err := endpoint.Server(text)
	if errors.Is(err, endpoint.ErrCredentials) {
		err = fmt.Errorf("%w; others can read a command line, so --help names variables for them", err)
	}
	if err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	*a = address(server)
	return nil
}

// authorised returns a transport that sends the credentials in the variables with a prefix, if there are any.
func authorised(prefix string, server address) (http.RoundTripper, error) {
	given := endpoint.Credentials{Token: os.Getenv(prefix + "_TOKEN"), Username: os.Getenv(prefix + "_USERNAME"), Password: os.Getenv(prefix + "_PASSWORD")}
	if given.Token == "" && given.Username == "" && given.Password != "" {
		return nil, fmt.Errorf("%[1]s_PASSWORD is set without %[1]s_USERNAME", prefix)
	}
	return given.Transport(string(server))
}
