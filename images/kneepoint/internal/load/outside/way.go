package outside

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load/barrier"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// reachPatience lets a node learn of new pods, and the front end work off a backlog. It is a variable so that tests need not wait.
var reachPatience = time.Minute

const hostTimeout = 10 * time.Second

// way is how a client's load gets into the cluster.
type way struct {
	// load has the addresses that work from here.
	load   spec.Load
	client record.Client
	skew   time.Duration
}

// findWay takes the first of a node's addresses at which the run's own barrier answers.
func (c *Client) findWay(ctx context.Context, order cluster.Order) (found way, err error) {
	ctx, cancel := context.WithTimeout(ctx, reachPatience)
	defer cancel()
	hosts := order.Hosts
	switch named, forAny := c.Addresses[order.Node], c.Addresses[""]; {
	case named != "":
		hosts = []string{named}
	case forAny != "" && order.HasNeighbours:
		return found, fmt.Errorf("one node would pass on the load of other lanes or variants: give --address %s=HOST, and so for each node", order.Node)
	case forAny != "":
		hosts = []string{forAny}
	}
	err = poll.Until(ctx, time.Second, func() error {
		var failures []error
		for _, host := range hosts {
			if found, err = c.wayThrough(ctx, order, host); err == nil {
				return nil
			}
			failures = append(failures, err)
		}
		return errors.Join(append(failures, errors.New("open the nodes' ports to this machine, or give a node's address with --address"))...)
	})
	return found, err
}

func (c *Client) wayThrough(ctx context.Context, order cluster.Order, host string) (way, error) {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	gate, target := net.JoinHostPort(host, strconv.Itoa(order.Ports.Barrier)), net.JoinHostPort(host, strconv.Itoa(order.Ports.Target))
	skew, err := barrier.Skew(ctx, gate, order.Namespace)
	if err != nil {
		return way{}, err
	}
	// A port that a firewall blocks would otherwise pass for an application that fails at every rate.
	trip, err := roundTrip(ctx, target)
	if err != nil {
		return way{}, fmt.Errorf("the front end can't be reached: %w", err)
	}
	config := order.Load
	config.TargetURL, config.GateURL = lo.Ternary(config.UsesTLS(), "https://", "http://")+target, "http://"+gate+"/gate/"
	return way{load: config, skew: skew, client: record.Client{
		Name: c.Machine, Architecture: runtime.GOARCH, CPUs: runtime.NumCPU(), Address: target, RoundTripMS: inMS(trip), ClockSkewMS: inMS(skew),
	}}, nil
}

// roundTrip times TCP's handshake, which the pod's kernel answers however busy the application is.
func roundTrip(ctx context.Context, address string) (time.Duration, error) {
	const handshakes = 9
	var trips []time.Duration
	for range handshakes {
		began := time.Now()
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return 0, err
		}
		trips = append(trips, time.Since(began))
		// A name is looked up only for the first, which the median leaves out.
		address = connection.RemoteAddr().String()
		_ = connection.Close()
	}
	slices.Sort(trips)
	return trips[handshakes/2], nil
}

func inMS(length time.Duration) float64 { return float64(length.Microseconds()) / 1000 }
