package pathmtu_test

import (
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench/pathmtu"
)

func listen(t *testing.T) (*net.UDPConn, netip.AddrPort) {
	t.Helper()
	socket, err := pathmtu.Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return socket, socket.LocalAddr().(*net.UDPAddr).AddrPort()
}

// measureThrough has a server that answers only the packets that arrive, given their size and their number.
func measureThrough(t *testing.T, arrives func(size, count int) bool) (int, error) {
	t.Parallel()
	server, address := listen(t)
	go func() {
		buffer := make([]byte, 1<<16)
		for count := 1; ; count++ {
			size, sender, err := server.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			if arrives(size+28, count) {
				_, _ = server.WriteToUDPAddrPort(buffer[:size], sender)
			}
		}
	}()
	client, _ := listen(t)
	return pathmtu.Measure(client, address)
}

func TestALinkThatDropsLargePacketsSilentlyIsFound(t *testing.T) {
	if mtu, err := measureThrough(t, func(size, _ int) bool { return size <= 1450 }); mtu != 1450 || err != nil {
		t.Error(mtu, err)
	}
}

func TestChanceLossDoesNotLowerTheMTU(t *testing.T) {
	if mtu, err := measureThrough(t, func(size, count int) bool { return size <= 9000 && count != 3 && (size < 100 || count%3 == 0) }); mtu != 9000 || err != nil {
		t.Error(mtu, err)
	}
}

func TestAPathThatGoesDownGivesNoMTU(t *testing.T) {
	if mtu, err := measureThrough(t, func(_, count int) bool { return count < 4 }); err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Error(mtu, err)
	}
}

func TestEchoGivesLoopbacksOwnMTU(t *testing.T) {
	loopback, err := net.InterfaceByName("lo")
	if err != nil {
		t.Fatal(err)
	}
	server, address := listen(t)
	go func() { _ = pathmtu.Echo(server) }()
	client, _ := listen(t)
	if mtu, err := pathmtu.Measure(client, address); mtu != min(loopback.MTU, 65535) || err != nil {
		t.Error(mtu, err)
	}
}

func TestProbesMayNotBeFragmented(t *testing.T) {
	socket, _ := listen(t)
	file, err := socket.File()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if mode, err := syscall.GetsockoptInt(int(file.Fd()), syscall.IPPROTO_IP, syscall.IP_MTU_DISCOVER); mode != syscall.IP_PMTUDISC_DO {
		t.Error(mode, err)
	}
}
