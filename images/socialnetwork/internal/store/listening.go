package store

import (
	"context"
	"net"
	"time"
)

// listeningTimeout is many round trips inside a cluster.
const listeningTimeout = 200 * time.Millisecond

// Resolver turns a host:port into the ip:port of every server behind it.
type Resolver func(ctx context.Context, hostPort string) ([]string, error)

// CheckListening returns nil if every server behind a host:port accepts a connection at once. A Service drops packets
// while its pod is being replaced, and a store's own client would then wait for seconds, and notice the new pod late.
func CheckListening(ctx context.Context, resolve Resolver, hostPort string) error {
	addresses, err := resolve(ctx, hostPort)
	if err != nil {
		return err
	}
	for _, address := range addresses {
		connection, err := (&net.Dialer{Timeout: listeningTimeout}).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		_ = connection.Close()
	}
	return nil
}

func lookUp(ctx context.Context, hostPort string) ([]string, error) {
	return Resolve(ctx, net.DefaultResolver, hostPort)
}
