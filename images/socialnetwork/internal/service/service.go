// Package service holds the handlers of the eleven Thrift services, one to a file.
// Their fields are the peers and stores that they use. What the methods take and
// return is in socialnetwork.thrift.
//
// Unlike DeathStarBench's, these services keep the text after a post's last URL, order mentions by first appearance,
// let a user with no followers compose, give an unknown user an empty list of followees, and implement GetExtendedUrls.
// As there, a URL ends at its first slash after the host, ids in follows and composes aren't checked, and timelines
// are never trimmed.
package service

import (
	"math/rand/v2"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// together runs tasks at once, waits for all, and returns the first error.
func together(first func() error, others ...func() error) error {
	var group errgroup.Group
	for _, task := range others {
		group.Go(task)
	}
	err := first()
	if other := group.Wait(); err == nil {
		return other
	}
	return err
}

// userKey names one of a user's sorted sets. The suffix keeps them apart on a shared Redis.
func userKey(userID int64, set string) string {
	return strconv.FormatInt(userID, 10) + ":" + set
}

func randomText(length int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(text)
}
