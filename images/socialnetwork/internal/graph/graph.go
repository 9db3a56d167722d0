// Package graph makes and reads the social graphs that a run is seeded with.
package graph

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Limits on the size of any graph.
const (
	minUsers = 2
	maxUsers = 500_000
	// maxEdgeLines is enough for the largest synthetic graph, with each edge listed both ways.
	maxEdgeLines = 20_000_000
)

// Edge is a friendship: the two users follow each other. A is less than B.
type Edge struct{ A, B int }

// Graph is an undirected graph of the users 0 to Users-1. Its edges are sorted and distinct.
type Graph struct {
	Users int
	Edges []Edge
}

// Stats describes a graph in a run's result.
type Stats struct {
	Users        int     `json:"users"`
	Edges        int     `json:"edges"`
	MinDegree    int     `json:"min_degree"`
	MedianDegree int     `json:"median_degree"`
	MeanDegree   float64 `json:"mean_degree"`
	MaxDegree    int     `json:"max_degree"`
	Digest       string  `json:"digest"`
}

// newGraph puts edges in their canonical form, so that equal graphs have equal digests.
func newGraph(users int, edges []Edge) Graph {
	for i, e := range edges {
		edges[i] = Edge{min(e.A, e.B), max(e.A, e.B)}
	}
	slices.SortFunc(edges, func(x, y Edge) int { return cmp.Or(cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B)) })
	return Graph{Users: users, Edges: slices.Compact(edges)}
}

// Friends returns each user's friends in ascending order.
func (g Graph) Friends() [][]int {
	friends := make([][]int, g.Users)
	for _, e := range g.Edges {
		friends[e.A] = append(friends[e.A], e.B)
		friends[e.B] = append(friends[e.B], e.A)
	}
	return friends
}

// Digest identifies the graph, whatever the order or format of the file that it came from.
func (g Graph) Digest() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, g.Users)
	for _, e := range g.Edges {
		_, _ = fmt.Fprintln(hash, e.A, e.B)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Stats returns the graph's size, degrees and digest.
func (g Graph) Stats() Stats {
	var degrees []int
	for _, friends := range g.Friends() {
		degrees = append(degrees, len(friends))
	}
	slices.Sort(degrees)
	return Stats{
		Users:        g.Users,
		Edges:        len(g.Edges),
		MinDegree:    degrees[0],
		MedianDegree: degrees[g.Users/2],
		MeanDegree:   2 * float64(len(g.Edges)) / float64(g.Users),
		MaxDegree:    degrees[g.Users-1],
		Digest:       g.Digest(),
	}
}

// String describes the graph in one line.
func (s Stats) String() string {
	return fmt.Sprintf("%d users, %d friendships, friends per user: min %d, median %d, mean %.1f, max %d",
		s.Users, s.Edges, s.MinDegree, s.MedianDegree, s.MeanDegree, s.MaxDegree)
}
