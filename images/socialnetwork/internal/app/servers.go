// Package app wires each server to its peers and stores, and runs it.
package app

import (
	"kneepoint/images/socialnetwork/internal/gateway"
	"kneepoint/images/socialnetwork/internal/idl"
	"kneepoint/images/socialnetwork/internal/mediafrontend"
	"kneepoint/images/socialnetwork/internal/service"
	"kneepoint/images/socialnetwork/internal/web"
)

// Server is one of the application's servers.
type Server struct {
	// Name is its subcommand.
	Name    string
	Summary string

	host   string // its name in traces and metrics
	listen string
	build  func(*wiring) endpoint
}

func thriftServer(name, summary string, build func(*wiring) endpoint) Server {
	return Server{name, summary, name, ":" + thriftPort, build}
}

// Servers lists the servers. Read together, their wiring is the call graph.
func Servers() []Server {
	return []Server{
		{"gateway", "Turn HTTP requests into Thrift calls, behind NGINX", "nginx-thrift", "127.0.0.1:8081", func(w *wiring) endpoint {
			server := web.NewServer(w.settings.RequestTimeout, w.settings.MaxRequests, w.telemetry)
			routes := gateway.Gateway{
				User: w.peer("user-service"), SocialGraph: w.peer("social-graph-service"), ComposePost: w.peer("compose-post-service"),
				HomeTimeline: w.peer("home-timeline-service"), UserTimeline: w.peer("user-timeline-service"), Secret: w.secret(),
			}
			routes.Register(server)
			return server
		}},
		{"media-frontend", "Store and serve uploaded files", "media-frontend", ":8080", func(w *wiring) endpoint {
			server := web.NewServer(mediafrontend.Timeout, mediafrontend.MaxRequests, w.telemetry)
			routes := mediafrontend.Frontend{DB: w.mongo("media", mediafrontend.Schema), IDs: w.ids()}
			routes.Register(server)
			return server
		}},
		thriftServer("compose-post-service", "Build posts and put them on timelines", func(w *wiring) endpoint {
			return w.serve(idl.NewComposePostServiceProcessor(&service.ComposePost{
				Text: w.peer("text-service"), User: w.peer("user-service"), Media: w.peer("media-service"),
				UniqueID: w.peer("unique-id-service"), PostStorage: w.peer("post-storage-service"),
				UserTimeline: w.peer("user-timeline-service"), HomeTimeline: w.peer("home-timeline-service"),
			}))
		}),
		thriftServer("home-timeline-service", "Keep the posts that each user follows", func(w *wiring) endpoint {
			return w.serve(idl.NewHomeTimelineServiceProcessor(&service.HomeTimeline{
				Redis: w.redis("home-timeline"), PostStorage: w.peer("post-storage-service"), SocialGraph: w.peer("social-graph-service"),
			}))
		}),
		thriftServer("media-service", "Describe a post's attachments", func(w *wiring) endpoint {
			return w.serve(idl.NewMediaServiceProcessor(service.Media{}))
		}),
		thriftServer("post-storage-service", "Store and cache posts", func(w *wiring) endpoint {
			return w.serve(idl.NewPostStorageServiceProcessor(&service.PostStorage{
				DB: w.mongo("post-storage", service.PostSchema), Cache: w.memcached("post-storage"),
			}))
		}),
		thriftServer("social-graph-service", "Keep who follows whom", func(w *wiring) endpoint {
			return w.serve(idl.NewSocialGraphServiceProcessor(&service.SocialGraph{
				DB: w.mongo("social-graph", service.SocialGraphSchema), Redis: w.redis("social-graph"), User: w.peer("user-service"),
			}))
		}),
		thriftServer("text-service", "Find a post's mentions and URLs", func(w *wiring) endpoint {
			return w.serve(idl.NewTextServiceProcessor(&service.Text{
				URLShorten: w.peer("url-shorten-service"), UserMention: w.peer("user-mention-service"),
			}))
		}),
		thriftServer("unique-id-service", "Give posts their ids", func(w *wiring) endpoint {
			return w.serve(idl.NewUniqueIdServiceProcessor(&service.UniqueID{IDs: w.ids()}))
		}),
		thriftServer("url-shorten-service", "Shorten URLs", func(w *wiring) endpoint {
			return w.serve(idl.NewUrlShortenServiceProcessor(&service.URLShorten{DB: w.mongo("url-shorten", service.URLSchema)}))
		}),
		thriftServer("user-mention-service", "Turn mentioned names into users", func(w *wiring) endpoint {
			return w.serve(idl.NewUserMentionServiceProcessor(&service.UserMention{
				DB: w.mongo("user", service.UserSchema), Cache: w.memcached("user"),
			}))
		}),
		thriftServer("user-service", "Register users and log them in", func(w *wiring) endpoint {
			return w.serve(idl.NewUserServiceProcessor(&service.User{
				DB: w.mongo("user", service.UserSchema), Cache: w.memcached("user"),
				SocialGraph: w.peer("social-graph-service"), IDs: w.ids(), Secret: w.secret(),
			}))
		}),
		thriftServer("user-timeline-service", "Keep each user's own posts", func(w *wiring) endpoint {
			return w.serve(idl.NewUserTimelineServiceProcessor(&service.UserTimeline{
				DB: w.mongo("user-timeline", service.UserTimelineSchema), Redis: w.redis("user-timeline"),
				PostStorage: w.peer("post-storage-service"),
			}))
		}),
	}
}
