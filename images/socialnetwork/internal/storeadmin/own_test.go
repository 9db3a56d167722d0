package storeadmin

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"kneepoint/images/socialnetwork/internal/config"
)

// clusterDNS knows the Service own and a pod of it in the namespace run, and alias, an ExternalName there.
// Any other name that isn't the namespace's is found too, as it would be through the search domains.
type clusterDNS struct{}

func (clusterDNS) LookupCNAME(_ context.Context, host string) (string, error) {
	switch host {
	case "own.run.svc", "own-0.own.run.svc":
		return host + ".cluster.local.", nil
	case "alias.run.svc":
		return "db.example.", nil
	}
	return "", errors.New("no such host")
}

func (clusterDNS) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if strings.HasSuffix(host, "own.run.svc") {
		return []netip.Addr{netip.MustParseAddr("127.0.0.2")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func TestEverySpellingOfAnOwnStoreIsFound(t *testing.T) {
	stores := Stores{Namespace: "run", dns: clusterDNS{}}
	for _, host := range []string{"own", "own.run", "own.run.svc", "own.run.svc.corp.example", "own-0.own", "own-0.own.run.svc.cluster.local."} {
		if found, err := stores.resolve(t.Context(), host+":1"); err != nil || found[0] != "127.0.0.2:1" {
			t.Errorf("%s gives %v, %v", host, found, err)
		}
	}
}

func TestAStoreOutsideTheNamespaceIsNeverDialled(t *testing.T) {
	outside, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = outside.Close() }()
	_, port, _ := net.SplitHostPort(outside.Addr().String())

	const refused = "is not a Service or pod of the namespace run"
	for host, words := range map[string]string{
		"127.0.0.1": refused, "::1": refused, "alias": refused, "db.shop.svc": refused, "db.shop": "no such host", "localhost": "no such host",
	} {
		address := net.JoinHostPort(host, port)
		for _, stores := range []Stores{
			{Collections: []Collection{{Name: "user", URI: "mongodb://" + address, Host: address}}},
			{Redis: []Redis{{config.Redis{Host: address}}}},
			{Memcached: []string{address}},
		} {
			checkRefused(t, stores, words)
		}
	}
	// As with hostAliases, the short name leads elsewhere than the Service does.
	checkRefused(t, Stores{Redis: []Redis{{config.Redis{Host: "own:" + port}}}}, "where own:"+port+" leads")
	if err := (Stores{Namespace: "run", dns: clusterDNS{}}).checkOwnShards(t.Context(), []string{"a/own-0.own:1,db.shop.svc:1"}); err == nil {
		t.Error("a shard with a member in another namespace was accepted")
	}

	_ = outside.(*net.TCPListener).SetDeadline(time.Now().Add(50 * time.Millisecond))
	if _, err := outside.Accept(); err == nil {
		t.Error("the store outside was dialled")
	}
}

func checkRefused(t *testing.T, stores Stores, words string) {
	t.Helper()
	stores.Namespace, stores.dns = "run", clusterDNS{}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := stores.Form(ctx); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%+v gives %v, not %q", stores, err, words)
	}
}
