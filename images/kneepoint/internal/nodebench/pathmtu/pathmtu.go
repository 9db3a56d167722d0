// Package pathmtu finds the largest IP packet that crosses a path both ways, from datagrams that may not be fragmented.
// It goes by the replies alone, so it needs no privileges, and also finds a link that drops packets without saying so.
package pathmtu

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

const (
	largestPacket = 65535
	// The sizes of the IP and UDP headers together.
	headersV4, headersV6 = 28, 48
	// A size is too large once it has been lost this often while a small datagram came back, so chance loss can't lower the MTU.
	losses       = 10
	betweenTries = 20 * time.Millisecond
	replyTimeout = 500 * time.Millisecond
	mostSilences = 10
)

// Listen opens a socket whose datagrams may not be fragmented. It is not connected, so that the ICMP error of one
// datagram is never reported against a later one.
func Listen(ctx context.Context, address string) (*net.UDPConn, error) {
	socket, err := (&net.ListenConfig{Control: forbidFragments}).ListenPacket(ctx, "udp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	return socket.(*net.UDPConn), nil
}

// Echo returns each datagram to its sender, until the socket is closed.
func Echo(socket *net.UDPConn) error {
	buffer := make([]byte, largestPacket)
	for {
		size, sender, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		// A reply that is too large for the way back is lost, which is what the sender must see.
		_, _ = socket.WriteToUDPAddrPort(buffer[:size], sender)
	}
}

// Measure returns the MTU, in bytes, between a socket and a server that runs Echo.
func Measure(socket *net.UDPConn, server netip.AddrPort) (int, error) {
	headers := headersV6
	if server.Addr().Unmap().Is4() {
		headers = headersV4
	}
	p := prober{socket: socket, server: server, buffer: make([]byte, largestPacket)}
	if err := p.awaitSmallReply(); err != nil {
		return 0, fmt.Errorf("%s gives no reply over UDP: %w", server, err)
	}
	for tooLarge := largestPacket - headers + 1; p.largest+1 < tooLarge; {
		size := (p.largest + tooLarge) / 2
		if err := p.try(size); err != nil {
			return 0, fmt.Errorf("probing %s with %d bytes: %w", server, size+headers, err)
		}
		if p.largest < size {
			tooLarge = size
		}
	}
	return p.largest + headers, nil
}

type prober struct {
	socket *net.UDPConn
	server netip.AddrPort
	buffer []byte
	// largest is the longest payload that has come back.
	largest int
}

// try sends a payload until it comes back, or is known not to.
func (p *prober) try(size int) error {
	for range losses {
		// The kernel itself refuses a size over the route's MTU, or over one that a router has reported.
		if _, err := p.socket.WriteToUDPAddrPort(make([]byte, size), p.server); errors.Is(err, syscall.EMSGSIZE) {
			return nil
		} else if err != nil {
			return err
		}
		if err := p.awaitSmallReply(); err != nil || p.largest >= size {
			return err
		}
		time.Sleep(betweenTries)
	}
	return nil
}

// awaitSmallReply sends one byte, whose reply follows that of any earlier datagram and shows that the path is up.
func (p *prober) awaitSmallReply() (err error) {
	for range mostSilences {
		if _, err = p.socket.WriteToUDPAddrPort([]byte{0}, p.server); err == nil {
			err = p.socket.SetReadDeadline(time.Now().Add(replyTimeout))
		}
		for size := 0; err == nil && size != 1; {
			size, err = p.socket.Read(p.buffer)
			p.largest = max(p.largest, size)
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return err
}
