// Package gateway turns HTTP requests into Thrift calls. This file has the routes
// of the load generators, and browser.go those that work with a login.
//
// DeathStarBench's front end routes by prefix with any method, checks no parameter, rounds ids above 2^53, answers 500
// for any failure and 200 for a duplicate registration, and writes an empty list as {}. This gateway does none of that.
// It also serves no browser pages, though its redirects still name them.
package gateway

import (
	"context"
	"math/rand/v2"
	"net/http"

	"github.com/apache/thrift/lib/go/thrift"

	"kneepoint/images/socialnetwork/internal/idl"
	"kneepoint/images/socialnetwork/internal/rpc"
	"kneepoint/images/socialnetwork/internal/token"
	"kneepoint/images/socialnetwork/internal/web"
)

// How the body of a failure starts.
const (
	registerFailure = "User registration failure: "
	loginFailure    = "User login failure: "
	followFailure   = "Follow Failed: "
	unfollowFailure = "Unfollow Failed: "
	composeFailure  = "Compose post failure: "
	homeFailure     = "Get home-timeline failure: "
	userFailure     = "Get user-timeline failure: "
)

// Gateway holds the services that requests go to.
type Gateway struct {
	User, SocialGraph, ComposePost, HomeTimeline, UserTimeline thrift.TClient
	Secret                                                     token.Secret
}

// request is one request, with its parameters read.
type request struct {
	*form
	reqID int64
	w     http.ResponseWriter
	r     *http.Request
}

type route func(ctx context.Context, r request) (status int, err error)

func (handle route) handler(ctx context.Context, w http.ResponseWriter, r *http.Request) (int, error) {
	return handle(ctx, request{readForm(w, r), rand.Int64N(1 << 60), w, r})
}

// action is the work of a route whose answer never varies.
type action func(ctx context.Context, r request) error

func (act action) thenSay(line string) route {
	return func(ctx context.Context, r request) (int, error) {
		if err := act(ctx, r); err != nil {
			return 0, err
		}
		return web.Text(r.w, http.StatusOK, line), nil
	}
}

// Register adds the routes to a server.
func (g *Gateway) Register(server *web.Server) {
	add := func(method, path, failure string, handle route) {
		server.Handle(method, "/wrk2-api/"+path, failure, handle.handler)
	}
	add(http.MethodPost, "user/register", registerFailure, action(g.registerWithID).thenSay("Success!"))
	add(http.MethodPost, "user/follow", followFailure, action(g.follow).thenSay("Success!"))
	add(http.MethodPost, "user/unfollow", unfollowFailure, action(g.unfollow).thenSay("Success!"))
	add(http.MethodPost, "post/compose", composeFailure, func(ctx context.Context, r request) (int, error) {
		return g.compose(ctx, r, token.User{ID: r.id("user_id"), Name: r.text("username")})
	})
	add(http.MethodGet, "home-timeline/read", homeFailure, func(ctx context.Context, r request) (int, error) {
		return g.readHomeTimeline(ctx, r, token.User{ID: r.id("user_id")})
	})
	add(http.MethodGet, "user-timeline/read", userFailure, func(ctx context.Context, r request) (int, error) {
		return g.readUserTimeline(ctx, r, token.User{ID: r.id("user_id")})
	})
	g.registerBrowserRoutes(server)
}

func (g *Gateway) registerWithID(ctx context.Context, r request) error {
	first, last, name, password, id := r.text("first_name"), r.text("last_name"), r.text("username"), r.text("password"), r.id("user_id")
	if r.err != nil {
		return r.err
	}
	return idl.NewUserServiceClient(g.User).RegisterUserWithId(ctx, r.reqID, first, last, name, password, id, rpc.Carrier())
}

func (g *Gateway) follow(ctx context.Context, r request) error {
	graph := idl.NewSocialGraphServiceClient(g.SocialGraph)
	return changeGraph(ctx, r, graph.Follow, graph.FollowWithUsername)
}

func (g *Gateway) unfollow(ctx context.Context, r request) error {
	graph := idl.NewSocialGraphServiceClient(g.SocialGraph)
	return changeGraph(ctx, r, graph.Unfollow, graph.UnfollowWithUsername)
}

type graphChange[T any] func(ctx context.Context, reqID int64, user, followee T, carrier map[string]string) error

func changeGraph(ctx context.Context, r request, byID graphChange[int64], byName graphChange[string]) error {
	switch {
	case r.has("user_id") && r.has("followee_id"):
		if user, followee := r.id("user_id"), r.id("followee_id"); r.err == nil {
			return byID(ctx, r.reqID, user, followee, rpc.Carrier())
		}
	case r.has("user_name") && r.has("followee_name"):
		if user, followee := r.text("user_name"), r.text("followee_name"); r.err == nil {
			return byName(ctx, r.reqID, user, followee, rpc.Carrier())
		}
	default:
		r.refuse("Incomplete arguments: give user_id and followee_id, or user_name and followee_name")
	}
	return r.err
}

func (g *Gateway) compose(ctx context.Context, r request, author token.User) (int, error) {
	text, postType := r.text("text"), r.postType()
	mediaIDs, mediaTypes := r.media()
	if r.err != nil {
		return 0, r.err
	}
	err := idl.NewComposePostServiceClient(g.ComposePost).
		ComposePost(ctx, r.reqID, author.Name, author.ID, text, mediaIDs, mediaTypes, postType, rpc.Carrier())
	if err != nil {
		return 0, err
	}
	return web.Text(r.w, http.StatusOK, "Successfully upload post"), nil
}

func (g *Gateway) readHomeTimeline(ctx context.Context, r request, user token.User) (int, error) {
	return readTimeline(ctx, r, user.ID, idl.NewHomeTimelineServiceClient(g.HomeTimeline).ReadHomeTimeline)
}

func (g *Gateway) readUserTimeline(ctx context.Context, r request, user token.User) (int, error) {
	return readTimeline(ctx, r, user.ID, idl.NewUserTimelineServiceClient(g.UserTimeline).ReadUserTimeline)
}

type timelineRead func(ctx context.Context, reqID, userID int64, start, stop int32, carrier map[string]string) ([]*idl.Post, error)

func readTimeline(ctx context.Context, r request, userID int64, read timelineRead) (int, error) {
	start, stop := r.rank("start"), r.rank("stop")
	if r.err != nil {
		return 0, r.err
	}
	posts, err := read(ctx, r.reqID, userID, start, stop, rpc.Carrier())
	if err != nil {
		return 0, err
	}
	return web.JSON(r.w, timeline(posts))
}
