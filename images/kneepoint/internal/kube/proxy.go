package kube

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"k8s.io/client-go/rest"
)

var serviceHost = regexp.MustCompile(`^([\w-]+)\.([\w-]+)\.svc(\.|$)`)

// ConnectFromOutside is Connect for a command on the user's machine that calls Prometheus or the Pushgateway by the
// names that only pods can resolve. It makes ServiceProxy the program's default transport.
func ConnectFromOutside(home string) (*Cluster, error) {
	cluster, err := Connect(home)
	if err != nil {
		return nil, err
	}
	proxy, err := cluster.ServiceProxy(http.DefaultTransport)
	if err == nil {
		http.DefaultTransport = proxy
	}
	return cluster, err
}

// ServiceProxy returns a transport for use outside the cluster. It reaches an address such as
// http://NAME.NAMESPACE.svc:PORT through the API server, and any other by direct.
func (c *Cluster) ServiceProxy(direct http.RoundTripper) (http.RoundTripper, error) {
	transport, err := rest.TransportFor(c.config)
	return serviceProxy{config: c.config, apiServer: transport, direct: direct}, err
}

type serviceProxy struct {
	config            *rest.Config
	apiServer, direct http.RoundTripper
}

func (p serviceProxy) RoundTrip(request *http.Request) (*http.Response, error) {
	service := serviceHost.FindStringSubmatch(request.URL.Hostname())
	// The API server would take a Service's credentials for its own.
	if service == nil || request.Header.Get("Authorization") != "" {
		return p.direct.RoundTrip(request)
	}
	address, _, err := rest.DefaultServerUrlFor(p.config)
	if err != nil {
		return nil, err
	}
	port := cmp.Or(request.URL.Port(), map[string]string{"http": "80", "https": "443"}[request.URL.Scheme])
	address.Path = fmt.Sprintf("%s/api/v1/namespaces/%s/services/%s:%s:%s/proxy%s",
		strings.TrimSuffix(address.Path, "/"), service[2], request.URL.Scheme, service[1], port, request.URL.Path)
	address.RawQuery = request.URL.RawQuery
	proxied := request.Clone(request.Context())
	proxied.URL, proxied.Host = address, ""
	return p.apiServer.RoundTrip(proxied)
}
