package graph

import (
	"fmt"
	"math/rand/v2"
)

// degreeQuantiles outlines the degree distribution of socfb-Reed98: the number of
// friends at each rank, from the least connected user (0) to the most (topRank).
var degreeQuantiles = []struct{ rank, degree int }{
	{0, 1}, {200, 1}, {500, 2}, {1000, 6}, {2000, 11}, {3000, 17}, {4000, 23}, {5000, 29}, {6000, 37}, {7000, 48},
	{8000, 61}, {9000, 86}, {9500, 106}, {9800, 136}, {9900, 155}, {9950, 175}, {9980, 211}, {topRank, 313},
}

const (
	topRank = 10_000
	// A graph of fewer users than this has its degrees scaled down, to leave room for its hubs.
	fullDegreeUsers = 400
	// A user stops looking for friends after drawing this many in a row that it already has.
	maxMisses = 100
)

// Synthetic returns a random graph whose degrees are distributed like socfb-Reed98's. Friends are drawn at random,
// so it has none of the original's communities. With 962 users and random seed 1 it has 18,945 friendships to the
// original's 18,812, and both have 1, 29 and 313 friends at the minimum, median and maximum.
// It uses only integers and PCG's raw output, so a random seed means the same graph everywhere.
func Synthetic(users int, seed uint64) (Graph, error) {
	if users < minUsers || users > maxUsers {
		return Graph{}, fmt.Errorf("a synthetic graph has from %d to %d users, not %d", minUsers, maxUsers, users)
	}
	source := rand.NewPCG(seed, uint64(users))
	draw := func(n int) int { return int(source.Uint64() % uint64(n)) }

	edges := pairUp(users, draw)

	// Shuffle the ids, which so far run from the least connected user to the most.
	ids := make([]int, users)
	for i := range ids {
		j := draw(i + 1)
		ids[i] = ids[j]
		ids[j] = i
	}
	for i, e := range edges {
		edges[i] = Edge{ids[e.A], ids[e.B]}
	}
	return newGraph(users, edges), nil
}

// pairUp gives each user one slot per wanted friend, and joins slots at random.
// Hubs choose first, while there are still enough different users to choose from.
func pairUp(users int, draw func(int) int) []Edge {
	wanted := make([]int, users)
	var slots []int
	for user := range wanted {
		wanted[user] = wantedDegree(user, users)
		for range wanted[user] {
			slots = append(slots, user)
		}
	}

	edges := make([]Edge, 0, len(slots)/2)
	degree := make([]int, users)
	lastChosenBy := make([]int, users)
	for user := users - 1; user >= 0; user-- {
		for misses := 0; degree[user] < wanted[user] && len(slots) > 0 && misses < maxMisses; {
			slot := draw(len(slots))
			friend := slots[slot]
			if friend < user && lastChosenBy[friend] == user {
				misses++
				continue
			}
			slots[slot] = slots[len(slots)-1]
			slots = slots[:len(slots)-1]
			if friend >= user {
				continue // That user has had its turn.
			}
			edges = append(edges, Edge{friend, user})
			lastChosenBy[friend] = user
			degree[friend]++
			degree[user]++
			misses = 0
		}
		if degree[user] == 0 {
			friend := (user + 1 + draw(users-1)) % users
			edges = append(edges, Edge{friend, user})
			degree[friend]++
		}
	}
	return edges
}

// wantedDegree interpolates degreeQuantiles at a user's rank.
func wantedDegree(user, users int) int {
	rank := int(int64(user) * topRank / int64(users-1))
	i := 1
	for degreeQuantiles[i].rank < rank {
		i++
	}
	low, high := degreeQuantiles[i-1], degreeQuantiles[i]
	span := high.rank - low.rank
	degree := low.degree + ((high.degree-low.degree)*(rank-low.rank)+span/2)/span
	return max(1, degree*min(users, fullDegreeUsers)/fullDegreeUsers)
}
