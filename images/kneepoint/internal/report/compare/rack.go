package compare

import (
	"fmt"
	"math"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// RackLimits is what one rack can hold.
type RackLimits struct {
	KW    float64 `json:"kw"`
	Units float64 `json:"units"`
	// ReservedUnits are for network gear.
	ReservedUnits float64 `json:"reserved_units"`
}

func (l RackLimits) validate() error {
	if l.KW <= 0 || l.Units <= l.ReservedUnits || l.Units > systemsheet.Largest {
		return fmt.Errorf("a rack of %g kW and %g units, of which %g are reserved, can't be filled: see --rack-units and --reserved-units", l.KW, l.Units, l.ReservedUnits)
	}
	return nil
}

// Rack is how a system fills a rack, and what it takes to serve as much as one rack of the baseline.
// Servers are whole, and racks are not. Counts are rounded with a tolerance, so that the last bit of a float adds or drops no server.
type Rack struct {
	ServersByPower *float64 `json:"servers_by_power"`
	ServersBySpace *float64 `json:"servers_by_space"`
	ServersPerRack *float64 `json:"servers_per_rack"`
	ServersToMatch *float64 `json:"servers_to_match"`
	// ServersToMatchRange follows from the range of the throughput ratio.
	ServersToMatchRange *knee.Range `json:"servers_to_match_range,omitempty"`
	RacksToMatch        *float64    `json:"racks_to_match"`
	KWToMatch           *float64    `json:"kw_to_match"`
	// Estimated means that the figures rest on estimated watts, the system's or the baseline's.
	Estimated bool `json:"estimated,omitempty"`
}

// Target is what it takes to serve a given rate.
type Target struct {
	Servers float64 `json:"servers"`
	// RPSPerServer is what each is given: its share of the safe rate, or of the knee where Safe is false.
	RPSPerServer float64 `json:"rps_per_server"`
	Safe         bool    `json:"at_safe_rate"`
	// ServersRange follows from the knee's. A safe rate allows for that doubt already, and gives none.
	ServersRange *knee.Range `json:"servers_range,omitempty"`
	Racks        *float64    `json:"racks"`
	KW           *float64    `json:"kw"`
	PricePerHour *float64    `json:"price_per_hour"`
	// Estimated means that racks and kW rest on estimated watts.
	Estimated bool `json:"estimated,omitempty"`
}

// serverKW is the whole draw of one server at its knee.
func (s System) serverKW() *float64 {
	if !s.exact() || s.Power == nil || s.Power.Scope != record.WholeMachine {
		return nil
	}
	return new(s.Power.Watts / 1000 / float64(s.Servers))
}

func (s *System) fillRack(limits RackLimits) {
	kw, height := s.serverKW(), s.UnitsPerServer
	if kw == nil && s.exact() && s.Power != nil {
		s.note("Its watts cover only the %s, and racks need those of the whole machine.", s.Power.Scope)
	}
	if kw != nil && height == nil {
		height = new(1.0)
		s.note("With no units-per-server, a server is taken to be 1U.")
	}
	if height != nil {
		s.Rack.ServersBySpace = new(math.Floor((limits.Units-limits.ReservedUnits) / *height + knee.Tolerance))
	}
	if kw == nil {
		return
	}
	s.Rack.ServersByPower = new(math.Floor(limits.KW / *kw + knee.Tolerance))
	s.Rack.ServersPerRack = new(min(*s.Rack.ServersByPower, *s.Rack.ServersBySpace))
	s.Rack.Estimated = s.Power.Estimated
	if *s.Rack.ServersPerRack == 0 {
		s.note("One server is more than the rack can power or hold.")
	}
}

func (s *System) matchRack(base *System) {
	perServer := s.VsBaseline.PerServer
	servers := serversFor(base.Rack.ServersPerRack, perServer.Value)
	if servers == nil {
		return
	}
	s.Rack.ServersToMatch, s.Rack.ServersToMatchRange = servers, serversRange(base.Rack.ServersPerRack, perServer.Range)
	s.Rack.RacksToMatch, s.Rack.KWToMatch = knee.Quotient(servers, s.Rack.ServersPerRack), knee.Product(servers, s.serverKW())
	s.Rack.Estimated = s.Rack.Estimated || base.Power.Estimated
}

func (s *System) meetTarget(rps float64) {
	if !s.exact() {
		return
	}
	share := new(1 / float64(s.Servers))
	rate := knee.Ratio{Value: s.Knee.SafeRPS}
	if rate.Value == nil {
		rate = knee.AsRatio(s.Knee)
		s.note("With no safe rate, it is sized for the target at its knee, where a trial may well miss the SLA. An adaptive search gives a safe rate.")
	}
	perServer := rate.Times(share)
	servers := serversFor(&rps, perServer.Value)
	s.Target = &Target{
		Servers: *servers, RPSPerServer: *perServer.Value, Safe: s.Knee.SafeRPS != nil, ServersRange: serversRange(&rps, perServer.Range),
		Racks: knee.Quotient(servers, s.Rack.ServersPerRack), KW: knee.Product(servers, s.serverKW()),
		PricePerHour: knee.Product(servers, knee.Product(s.PricePerHour, share)), Estimated: s.serverKW() != nil && s.Power.Estimated,
	}
}

func serversFor(demand, perServer *float64) *float64 {
	servers := knee.Quotient(demand, perServer)
	if servers == nil {
		return nil
	}
	return new(max(math.Ceil(*servers-knee.Tolerance), 1))
}

func serversRange(demand *float64, perServer knee.Range) *knee.Range {
	if perServer.Low == nil || perServer.High == nil {
		return nil
	}
	return &knee.Range{Low: serversFor(demand, perServer.High), High: serversFor(demand, perServer.Low), Confidence: perServer.Confidence}
}
