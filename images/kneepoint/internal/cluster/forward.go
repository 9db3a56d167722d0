package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/utils/ptr"
)

var serviceHost = regexp.MustCompile(`^([\w-]+)\.([\w-]+)\.svc(\.|$)`)

// ConnectFromOutside is Connect for a command on the user's machine that calls Prometheus or the Pushgateway by an address
// such as http://NAME.NAMESPACE.svc:PORT. From then on, the program's default transport reaches those through a
// forwarded port. The API server's proxy won't do, as NetworkPolicies apply to it.
func ConnectFromOutside(home string) (*Cluster, error) {
	cluster, err := Connect(home)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address)
		if service := serviceHost.FindStringSubmatch(host); service != nil {
			var err error
			if address, err = cluster.forward(ctx, service[2], service[1], port); err != nil {
				return nil, fmt.Errorf("forwarding a port to %s: %w", host, err)
			}
		}
		return dial(ctx, network, address)
	}
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		if serviceHost.MatchString(request.URL.Hostname()) {
			return nil, nil
		}
		return http.ProxyFromEnvironment(request)
	}
	http.DefaultTransport = transport
	return cluster, nil
}

// forward returns a loopback address that leads to a pod of a Service until the program ends.
func (c *Cluster) forward(ctx context.Context, namespace, service, port string) (string, error) {
	pod, podPort, err := c.backendOf(ctx, namespace, service, port)
	if err != nil {
		return "", err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return "", err
	}
	address := c.Client.CoreV1().RESTClient().Post().Namespace(namespace).Resource("pods").Name(pod).SubResource("portforward").URL()
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	ready, failed := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddresses(dialer, []string{"127.0.0.1"}, []string{fmt.Sprint("0:", podPort)}, nil, ready, io.Discard, io.Discard)
	if err != nil {
		return "", err
	}
	go func() { failed <- forwarder.ForwardPorts() }()
	select {
	case err := <-failed:
		return "", cmp.Or(err, net.ErrClosed)
	case <-ctx.Done():
		return "", ctx.Err()
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return "", err
	}
	return fmt.Sprint("127.0.0.1:", ports[0].Local), nil
}

func (c *Cluster) backendOf(ctx context.Context, namespace, name, port string) (pod string, podPort int32, err error) {
	service, err := c.Client.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", 0, err
	}
	backends, err := c.Client.DiscoveryV1().EndpointSlices(namespace).List(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + name})
	if err != nil {
		return "", 0, err
	}
	wanted := func(p discoveryv1.EndpointPort) bool {
		return p.Port != nil && slices.ContainsFunc(service.Spec.Ports, func(s corev1.ServicePort) bool {
			return s.Name == ptr.Deref(p.Name, "") && strconv.Itoa(int(s.Port)) == port
		})
	}
	isReady := func(e discoveryv1.Endpoint) bool { return e.TargetRef != nil && ptr.Deref(e.Conditions.Ready, true) }
	for _, slice := range backends.Items {
		if p, e := slices.IndexFunc(slice.Ports, wanted), slices.IndexFunc(slice.Endpoints, isReady); p >= 0 && e >= 0 {
			return slice.Endpoints[e].TargetRef.Name, *slice.Ports[p].Port, nil
		}
	}
	return "", 0, fmt.Errorf("the Service has no ready pod for port %s", port)
}
