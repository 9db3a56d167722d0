// Package ids makes 63-bit ids that are unique across replicas and grow with time.
package ids

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"time"
)

// An id is 40 bits of milliseconds since the epoch, then the machine, then a counter.
const (
	epochMS     = 1514764800000 // 2018-01-01
	machineBits = 16
	counterBits = 7
)

// Generator makes ids. It is safe for concurrent use.
type Generator struct {
	machine int64
	now     func() time.Time

	mutex sync.Mutex
	last  int64 // milliseconds and counter
}

// New returns the generator of one replica. No two replicas may share a machine number.
func New(machine uint16) *Generator {
	return &Generator{machine: int64(machine), now: time.Now}
}

// Next returns a new id. If the counter is full or the clock steps back, it runs ahead of the clock.
func (g *Generator) Next() int64 {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.last = max(g.last+1, (g.now().UnixMilli()-epochMS)<<counterBits)
	ms, counter := g.last>>counterBits, g.last&(1<<counterBits-1)
	return ms<<(machineBits+counterBits) | g.machine<<counterBits | counter
}

// Machine parses a machine number. Given "", it derives one from this pod's address,
// or draws one if there is only loopback.
func Machine(text string) (uint16, error) {
	if text != "" {
		number, err := strconv.ParseUint(text, 10, machineBits)
		if err != nil {
			return 0, fmt.Errorf("%q is not a number from 0 to 65535", text)
		}
		return uint16(number), nil
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return 0, fmt.Errorf("not set, and this machine's addresses cannot be read: %w", err)
	}
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			return machineAt(network.IP), nil
		}
	}
	return uint16(rand.Uint32()), nil
}

// machineAt returns the last 16 bits of an IPv4 address, which no other pod in a /16 has. With IPv6 each node may number
// its pods from 2 in a range of its own, so the whole address is hashed.
func machineAt(address net.IP) uint16 {
	if v4 := address.To4(); v4 != nil {
		return binary.BigEndian.Uint16(v4[2:])
	}
	return uint16(crc32.ChecksumIEEE(address))
}
