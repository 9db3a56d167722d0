package store

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestFleetFollowsItsName(t *testing.T) {
	var addresses, events []string
	var failure error
	f := fleet[string]{
		resolve: func(context.Context) ([]string, error) { return addresses, failure },
		open:    func(address string) (string, error) { events = append(events, "+"+address); return address, nil },
		close:   func(address string) { events = append(events, "-"+address) },
	}
	for _, step := range []struct {
		addresses      []string
		failure        error
		events, serves string
	}{
		{[]string{"a", "b"}, nil, "+a +b", "a b"},
		{[]string{"b", "c"}, nil, "+c -a", "b c"},
		{nil, errors.New("no such host"), "", "b c"},
	} {
		addresses, failure, events = step.addresses, step.failure, nil
		err := f.refresh(t.Context())
		served := []string{f.next(), f.next()}
		slices.Sort(served)
		if (err == nil) != (addresses != nil) || strings.Join(events, " ") != step.events || strings.Join(served, " ") != step.serves {
			t.Errorf("%+v: got %v, %v, %v", step, events, served, err)
		}
	}
}

func TestAddressesAreSortedAndOfOneFamily(t *testing.T) {
	for ips, want := range map[string]string{
		"10.0.0.10 fd00::1 ::ffff:10.0.0.9 10.0.0.10": "10.0.0.9:1 10.0.0.10:1",
		"fd00::2 fd00::1": "[fd00::1]:1 [fd00::2]:1",
	} {
		var parsed []netip.Addr
		for ip := range strings.FieldsSeq(ips) {
			parsed = append(parsed, netip.MustParseAddr(ip))
		}
		if got := strings.Join(joinAddresses(parsed, "1"), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

type emptyDNS struct{}

func (emptyDNS) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) { return nil, nil }

func TestANameWithoutAddressesIsAFailure(t *testing.T) {
	if addresses, err := Resolve(t.Context(), emptyDNS{}, "cache:1"); err == nil {
		t.Errorf("got %v", addresses)
	}
}
