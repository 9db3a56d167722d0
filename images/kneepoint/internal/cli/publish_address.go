package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
)

// addresses are servers' URLs, or empty. Those saved in a result are never used: they are a cluster's own,
// and a file must not decide where credentials go.
type addresses struct{ pushgateway, prometheus, grafana string }

func readAddresses(cmd *cobra.Command) (addresses, error) {
	flags := flagReader{Command: cmd}
	a := addresses{readFlag(&flags, "pushgateway-url", serverURL), readFlag(&flags, "prometheus-url", serverURL), readFlag(&flags, "grafana-url", serverURL)}
	switch {
	case flags.Err != nil:
		return a, flags.Err
	case a.pushgateway == "" && a.prometheus != "":
		return a, errors.New("--prometheus-url needs --pushgateway-url, through which the series reach it")
	case a.pushgateway == "" && a.grafana == "":
		return a, errors.New("give --pushgateway-url for the series, --grafana-url for the annotations, or both")
	}
	return a, nil
}

func serverURL(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	server, err := endpoint.Server(text)
	if errors.Is(err, endpoint.ErrCredentials) {
		err = fmt.Errorf("%w; others can read a command line, so --help names variables for them", err)
	}
	return server, err
}

// authorised returns a transport that sends the credentials in the variables with a prefix, if there are any.
func authorised(prefix, server string) (http.RoundTripper, error) {
	given := endpoint.Credentials{Token: os.Getenv(prefix + "_TOKEN"), Username: os.Getenv(prefix + "_USERNAME"), Password: os.Getenv(prefix + "_PASSWORD")}
	if given.Token == "" && given.Username == "" && given.Password != "" {
		return nil, fmt.Errorf("%[1]s_PASSWORD is set without %[1]s_USERNAME", prefix)
	}
	return given.Transport(server)
}
