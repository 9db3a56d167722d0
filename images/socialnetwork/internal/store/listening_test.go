package store

import (
	"context"
	"errors"
	"net"
	"syscall"
	"testing"
)

func TestEveryServerBehindANameMustListen(t *testing.T) {
	var listeners []net.Listener
	var addresses []string
	for range 2 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		listeners, addresses = append(listeners, listener), append(addresses, listener.Addr().String())
	}
	resolve := func(context.Context, string) ([]string, error) { return addresses, nil }
	if err := CheckListening(t.Context(), resolve, "cache:1"); err != nil {
		t.Errorf("with both listening: %v", err)
	}
	_ = listeners[1].Close()
	if err := CheckListening(t.Context(), resolve, "cache:1"); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("with one listening: %v", err)
	}
}
