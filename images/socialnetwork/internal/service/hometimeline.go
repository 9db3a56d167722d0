package service

import (
	"context"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/samber/lo"

	"kneepoint/images/socialnetwork/internal/idl"
	"kneepoint/images/socialnetwork/internal/rpc"
	"kneepoint/images/socialnetwork/internal/store"
)

const homeTimelineSet = "home-timeline"

// HomeTimeline keeps, for each user, the posts of their followees and those that mention them.
// Redis has the only copy.
type HomeTimeline struct {
	Redis                    *store.Redis
	PostStorage, SocialGraph thrift.TClient
}

// WriteHomeTimeline gives a post to its author's followers and the users that it mentions.
func (s *HomeTimeline) WriteHomeTimeline(ctx context.Context, reqID, postID, userID, timestamp int64, mentioned []int64, carrier map[string]string) error {
	ctx = rpc.Enter(ctx, carrier)
	followers, err := idl.NewSocialGraphServiceClient(s.SocialGraph).GetFollowers(ctx, reqID, userID, rpc.Carrier())
	if err != nil {
		return err
	}
	readers := lo.Uniq(append(followers, mentioned...))
	entries := make([]store.Entry, len(readers))
	for i, reader := range readers {
		entries[i] = store.Entry{Key: userKey(reader, homeTimelineSet), ID: postID, Timestamp: timestamp}
	}
	return s.Redis.Add(ctx, entries...)
}

// ReadHomeTimeline returns the posts of ranks start to stop-1, newest first.
func (s *HomeTimeline) ReadHomeTimeline(ctx context.Context, reqID, userID int64, start, stop int32, carrier map[string]string) ([]*idl.Post, error) {
	ctx = rpc.Enter(ctx, carrier)
	if start < 0 || stop <= start {
		return []*idl.Post{}, nil
	}
	postIDs, err := s.Redis.Newest(ctx, userKey(userID, homeTimelineSet), start, stop)
	if err != nil {
		return nil, err
	}
	return idl.NewPostStorageServiceClient(s.PostStorage).ReadPosts(ctx, reqID, postIDs, rpc.Carrier())
}
