package storeadmin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

const clusterSlots = 16384

// clusterNode is a line of CLUSTER NODES: what one node knows about another, or about itself.
type clusterNode struct {
	id, address, busPort, primaryID string
	flags, slots                    []string
}

func (n clusterNode) is(flag string) bool { return slices.Contains(n.flags, flag) }

// member is a node at the address by which it was asked, with its view of the cluster.
type member struct {
	address string
	self    clusterNode
	view    map[string]clusterNode // by id
}

func (r Redis) member(ctx context.Context, address string) (member, error) {
	m := member{address: address, view: map[string]clusterNode{}}
	reply, err := r.do(ctx, address, "CLUSTER", "NODES")
	if err != nil {
		return m, err
	}
	for line := range strings.Lines(fmt.Sprint(reply)) {
		fields := strings.Fields(line)
		if len(fields) < 8 {
			return m, fmt.Errorf("CLUSTER NODES at %s answered %q", address, line)
		}
		node := clusterNode{id: fields[0], flags: strings.Split(fields[2], ","), primaryID: fields[3], slots: fields[8:]}
		endpoint, rest, _ := strings.Cut(fields[1], "@")
		node.busPort, _, _ = strings.Cut(rest, ",")
		colon := strings.LastIndex(endpoint, ":")
		if node.address = address; colon > 0 { // A node that has met no other doesn't know its address.
			node.address = net.JoinHostPort(endpoint[:colon], endpoint[colon+1:])
		}
		if node.is("myself") {
			m.self = node
		}
		if !node.is("handshake") { // Until a handshake ends, the id is a made-up one.
			m.view[node.id] = node
		}
	}
	if m.self.id == "" {
		return m, fmt.Errorf("CLUSTER NODES at %s doesn't list the node itself", address)
	}
	return m, nil
}

// clusterAddresses asks one node for the addresses of all.
func (r Redis) clusterAddresses(ctx context.Context, host string) (addresses []string, err error) {
	m, err := r.member(ctx, host)
	for _, node := range m.view {
		addresses = append(addresses, node.address)
	}
	slices.Sort(addresses)
	return addresses, err
}

func (r Redis) checkClusterState(ctx context.Context, address string) error {
	info, err := r.info(ctx, address, "CLUSTER", "INFO")
	if err == nil && (info["cluster_state"] != "ok" || info.number("cluster_slots_ok", "") != clusterSlots) {
		err = fmt.Errorf("%s reports the state %q, with %s of %d slots served", address, info["cluster_state"], info["cluster_slots_ok"], clusterSlots)
	}
	return err
}

// cluster is the nodes of one Redis cluster at one moment, in the order of their addresses.
type cluster struct {
	Redis
	members []member
}

// formCluster takes a cluster one step towards its layout, and succeeds once nothing is left to do.
func (s Stores) formCluster(ctx context.Context, host string) error {
	cl, err := s.observeCluster(ctx, host)
	if err != nil {
		return err
	}
	unfinished := cl.verify(ctx)
	if unfinished == nil || s.FormThemselves {
		return unfinished
	}
	if cl.strayed() {
		return errors.Join(unfinished, cl.reset(ctx))
	}
	return errors.Join(unfinished, cl.advance(ctx))
}

func (s Stores) observeCluster(ctx context.Context, host string) (cluster, error) {
	var cl cluster
	// The clusters of a run share their credentials.
	if i := slices.IndexFunc(s.Redis, func(r Redis) bool { return r.Cluster }); i >= 0 {
		cl.Redis = s.Redis[i]
	}
	find := s.resolve
	if s.FormThemselves {
		find = cl.clusterAddresses // A chart's Service hides the nodes behind one address.
	}
	addresses, err := find(ctx, host)
	if err != nil {
		return cluster{}, err
	}
	if len(addresses) != s.ClusterSize {
		return cluster{}, fmt.Errorf("found %d nodes, not %d", len(addresses), s.ClusterSize)
	}
	for _, address := range addresses {
		m, err := cl.member(ctx, address)
		if err != nil {
			return cluster{}, err
		}
		cl.members = append(cl.members, m)
	}
	return cl, nil
}

// verify checks that half of the nodes serve all slots, that the others replicate them, and that all agree.
func (cl cluster) verify(ctx context.Context) error {
	primaries := 0
	for _, m := range cl.members {
		if len(m.self.slots) > 0 {
			primaries++
		}
		if stale := cl.misjudgedBy(m); len(stale) > 0 {
			return fmt.Errorf("%s doesn't yet know the role of %s", m.address, stale[0].address)
		}
	}
	if primaries != len(cl.members)/2 {
		return fmt.Errorf("%d nodes have slots, not %d", primaries, len(cl.members)/2)
	}
	for _, m := range cl.members {
		if err := cl.checkClusterState(ctx, m.address); err != nil {
			return err
		}
		if len(m.self.slots) > 0 {
			continue
		}
		info, err := cl.info(ctx, m.address, "INFO", "replication")
		if err != nil {
			return err
		}
		if info["master_link_status"] != "up" {
			return fmt.Errorf("%s has no link to a primary", m.address)
		}
	}
	return nil
}

// misjudgedBy returns the members that one of them doesn't know, or knows in another role than they have.
func (cl cluster) misjudgedBy(m member) []member {
	return slices.DeleteFunc(slices.Clone(cl.members), func(other member) bool {
		seen, ok := m.view[other.self.id]
		return ok && seen.primaryID == other.self.primaryID && slices.Equal(seen.slots, other.self.slots)
	})
}

// slotsOf returns the slots planned for the ith member; a replica has none. Neighbouring
// addresses tend to share a machine, so taking every second one spreads the primaries.
func (cl cluster) slotsOf(i int) (first, last int, isPrimary bool) {
	primaries := len(cl.members) / 2
	return i / 2 * clusterSlots / primaries, (i/2+1)*clusterSlots/primaries - 1, i%2 == 0
}

// strayed reports whether the nodes are in a state from which the planned layout can't be reached,
// as when a pod was replaced while the cluster was forming.
func (cl cluster) strayed() bool {
	for i, m := range cl.members {
		first, last, isPrimary := cl.slotsOf(i)
		if len(m.self.slots) > 0 && (!isPrimary || !slices.Equal(m.self.slots, []string{fmt.Sprintf("%d-%d", first, last)})) {
			return true
		}
		if isPrimary && m.self.is("slave") {
			return true
		}
		for id := range m.view {
			if !slices.ContainsFunc(cl.members, func(o member) bool { return o.self.id == id }) {
				return true
			}
		}
	}
	return false
}

// reset returns every node to its blank state, unless that would lose data.
func (cl cluster) reset(ctx context.Context) error {
	for _, m := range cl.members {
		keys, err := cl.do(ctx, m.address, "DBSIZE")
		if err != nil {
			return err
		}
		if keys != int64(0) {
			return fmt.Errorf("%s holds keys of an earlier cluster: replace all of its pods together", m.address)
		}
	}
	return each(cl.members, func(m member) error {
		_, err := cl.do(ctx, m.address, "CLUSTER", "RESET", "HARD")
		return err
	})
}

// advance sends the commands that are due. Later calls send those that had to wait for these.
func (cl cluster) advance(ctx context.Context) error {
	for i := range cl.members {
		if err := cl.assignRole(ctx, i); err != nil {
			return err
		}
	}
	// Gossip would spread the news in seconds. MEET does it at once, even between nodes that have met before.
	for _, m := range cl.members {
		for _, other := range cl.misjudgedBy(m) {
			host, port, _ := net.SplitHostPort(m.address)
			if _, err := cl.do(ctx, other.address, "CLUSTER", "MEET", host, port, m.self.busPort); err != nil {
				return err
			}
		}
	}
	return nil
}

func (cl cluster) assignRole(ctx context.Context, i int) error {
	m := cl.members[i]
	if len(m.self.slots) > 0 || m.self.is("slave") {
		return nil
	}
	first, last, isPrimary := cl.slotsOf(i)
	if !isPrimary {
		// The primary of the next pair, which is likely to be on another machine.
		primary := cl.members[(i+1)%len(cl.members)].self.id
		if _, known := m.view[primary]; !known {
			return nil
		}
		_, err := cl.do(ctx, m.address, "CLUSTER", "REPLICATE", primary)
		return err
	}
	cl.syncAtOnce(ctx, m.address)
	command := []any{"CLUSTER", "ADDSLOTS"}
	for slot := first; slot <= last; slot++ {
		command = append(command, slot)
	}
	_, err := cl.do(ctx, m.address, command...)
	return err
}
