package pathmtu

import (
	"errors"
	"syscall"
)

func forbidFragments(network, _ string, socket syscall.RawConn) error {
	var failure error
	err := socket.Control(func(fd uintptr) {
		// An IPv6 socket carries IPv4 too, which follows its own option.
		failure = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IP, syscall.IP_MTU_DISCOVER, syscall.IP_PMTUDISC_DO)
		if network == "udp6" && failure == nil {
			failure = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IPV6, syscall.IPV6_MTU_DISCOVER, syscall.IPV6_PMTUDISC_DO)
		}
	})
	return errors.Join(err, failure)
}
