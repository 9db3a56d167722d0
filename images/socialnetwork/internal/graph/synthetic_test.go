package graph

import (
	"math"
	"slices"
	"testing"
)

// checkWellFormed checks what every graph promises: sorted, distinct edges, and a friend for each user.
func checkWellFormed(t *testing.T, g Graph) {
	t.Helper()
	for _, e := range g.Edges {
		if e.A < 0 || e.A >= e.B || e.B >= g.Users {
			t.Fatalf("edge %v among %d users", e, g.Users)
		}
	}
	if !slices.Equal(g.Edges, newGraph(g.Users, slices.Clone(g.Edges)).Edges) {
		t.Fatal("the edges are unsorted or repeated")
	}
	if stats := g.Stats(); stats.MinDegree < 1 || stats.Users < minUsers {
		t.Fatal(stats)
	}
}

func TestSyntheticIsShapedLikeReed98(t *testing.T) {
	digests := map[string]bool{}
	for seed := range uint64(10) {
		g, err := Synthetic(962, seed)
		if err != nil {
			t.Fatal(err)
		}
		s := g.Stats()
		if math.Abs(float64(s.Edges)/18812-1) > 0.01 || s.MinDegree != 1 || s.MedianDegree != 29 || s.MaxDegree != 313 {
			t.Errorf("seed %d: %v", seed, s)
		}
		digests[s.Digest] = true
	}
	if len(digests) != 10 {
		t.Errorf("10 seeds gave %d graphs", len(digests))
	}
}

func TestSyntheticNeverChanges(t *testing.T) {
	g, _ := Synthetic(962, 1)
	if g.Digest() != "sha256:9002691a553f5fccf6012b3721590c1f95af89137a17a100fea808b2db80bd3c" {
		t.Errorf("%v has the digest %s: results would no longer compare with earlier ones", g.Stats(), g.Digest())
	}
}

func TestSyntheticOfAnySize(t *testing.T) {
	for users := minUsers; users < 6000; users += 1 + users/4 {
		for seed := range uint64(1 + 300/users) {
			g, err := Synthetic(users, seed)
			if err != nil || g.Users != users {
				t.Fatalf("asked for %d users: got %d, %v", users, g.Users, err)
			}
			checkWellFormed(t, g)
		}
	}
	for _, users := range []int{-1, 0, 1, maxUsers + 1} {
		if _, err := Synthetic(users, 1); err == nil {
			t.Errorf("%d users were accepted", users)
		}
	}
}
