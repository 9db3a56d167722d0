package service

import (
	"context"
	"strconv"

	"github.com/samber/lo"

	"kneepoint/images/socialnetwork/internal/idl"
	"kneepoint/images/socialnetwork/internal/rpc"
	"kneepoint/images/socialnetwork/internal/store"
)

// UserMention turns names into users. It reads the user service's stores, and never writes to them.
type UserMention struct {
	DB    *store.Mongo
	Cache *store.Memcached
}

// ComposeUserMentions returns each known user once, in order of first mention.
func (s *UserMention) ComposeUserMentions(ctx context.Context, _ int64, usernames []string, carrier map[string]string) ([]*idl.UserMention, error) {
	ctx = rpc.Enter(ctx, carrier)
	usernames = lo.Uniq(usernames)
	keys := make([]string, len(usernames))
	for i, name := range usernames {
		keys[i] = userIDKey(name)
	}
	cached, err := s.Cache.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}

	userIDs := make(map[string]int64, len(usernames))
	var misses []string
	for i, name := range usernames {
		if id, err := strconv.ParseInt(string(cached[i]), 10, 64); err == nil {
			userIDs[name] = id
		} else {
			misses = append(misses, name)
		}
	}
	if len(misses) > 0 {
		var users []idl.UserMention
		if err := s.DB.FindIn(ctx, "username", misses, &users); err != nil {
			return nil, err
		}
		for _, user := range users {
			userIDs[user.Username] = user.UserID
		}
	}

	mentions := make([]*idl.UserMention, 0, len(userIDs))
	for _, name := range usernames {
		if id, ok := userIDs[name]; ok {
			mentions = append(mentions, &idl.UserMention{UserID: id, Username: name})
		}
	}
	return mentions, nil
}
