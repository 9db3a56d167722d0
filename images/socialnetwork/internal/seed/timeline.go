package seed

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const pageSize = 100

// list is a JSON array that may be written {} when empty, as DeathStarBench's front end does.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if string(data) == "{}" {
		return nil
	}
	return json.Unmarshal(data, (*[]T)(l))
}

type storedUser struct {
	ID   string `json:"user_id"`
	Name string `json:"username"`
}

// storedPost is a post as a timeline returns it.
type storedPost struct {
	Text      string           `json:"text"`
	Timestamp int64            `json:"timestamp,string"`
	Creator   storedUser       `json:"creator"`
	Mentions  list[storedUser] `json:"user_mentions"`
	Media     list[struct {
		ID string `json:"media_id"`
	}] `json:"media"`
	URLs list[struct {
		Short    string `json:"shortened_url"`
		Expanded string `json:"expanded_url"`
	}] `json:"urls"`
}

func (c *client) readPage(ctx context.Context, timeline string, user, start, length int) ([]storedPost, error) {
	return getList[storedPost](ctx, c, fmt.Sprintf("/wrk2-api/%s/read?user_id=%d&start=%d&stop=%d", timeline, user, start, start+length))
}

// readTimeline reads a timeline to its end, or until it has more than atMost posts.
func (c *client) readTimeline(ctx context.Context, timeline string, user, atMost int) ([]storedPost, error) {
	var posts []storedPost
	for len(posts) <= atMost {
		page, err := c.readPage(ctx, timeline, user, len(posts), pageSize)
		if err != nil {
			return nil, err
		}
		if posts = append(posts, page...); len(page) < pageSize {
			break
		}
	}
	return posts, nil
}

// compareTimeline checks that a timeline holds the wanted posts, each once and intact, and no others.
func (c Config) compareTimeline(got []storedPost, want []postKey) error {
	missing := make(map[string]post, len(want))
	for _, key := range want {
		p := c.post(key)
		missing[label(p.text)] = p
	}
	for i, stored := range got {
		p, ok := missing[label(stored.Text)]
		if !ok {
			return fmt.Errorf("it has a post by user %s (%q...) that is repeated or doesn't belong there: "+
				"were the stores seeded twice, or do home and user timelines share a Redis?", stored.Creator.ID, label(stored.Text))
		}
		delete(missing, label(stored.Text))
		if err := c.comparePost(stored, p); err != nil {
			return fmt.Errorf("post %d of user %d %w", p.n+1, p.author, err)
		}
		if i > 0 && stored.Timestamp > got[i-1].Timestamp {
			return fmt.Errorf("it isn't sorted newest first at position %d", i)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("it has %d of its %d posts", len(got), len(want))
	}
	return nil
}

func (c Config) comparePost(got storedPost, want post) error {
	if got.Creator != (storedUser{strconv.Itoa(want.author), username(want.author)}) {
		return fmt.Errorf("has the creator %s (%s)", got.Creator.ID, got.Creator.Name)
	}
	if len(got.URLs) != len(want.urls) {
		return fmt.Errorf("has %d shortened URLs, not %d", len(got.URLs), len(want.urls))
	}
	text := got.Text
	for _, u := range got.URLs {
		text = strings.Replace(text, u.Short, u.Expanded, 1)
	}
	if text != want.text && (!c.Upstream || text != want.textUpToLastURL()) {
		return fmt.Errorf("reads %q, not %q", text, want.text)
	}

	var mentioned, media []string
	for _, user := range got.Mentions {
		mentioned = append(mentioned, user.ID)
	}
	for _, item := range got.Media {
		media = append(media, item.ID)
	}
	if wanted := idStrings(want.mentions); !slices.Equal(asSet(mentioned), asSet(wanted)) {
		return fmt.Errorf("mentions the users %v, not %v", mentioned, wanted)
	}
	if !slices.Equal(media, want.mediaIDs) {
		return fmt.Errorf("has the media %v, not %v", media, want.mediaIDs)
	}
	return nil
}

func idStrings(users []int) []string {
	ids := make([]string, len(users))
	for i, user := range users {
		ids[i] = strconv.Itoa(user)
	}
	return ids
}

func asSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
