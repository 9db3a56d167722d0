package load

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// A startLine is a loopback server, whose reply the script's setup() waits for. k6 may take long to make its VUs, and
// longer in one pod than in another, so the pods can't agree on a time beforehand.
type startLine struct {
	url     string
	server  *http.Server
	once    sync.Once
	reached bool
	err     error
}

func openStartLine(start starter, onFailure func()) (*startLine, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &startLine{url: "http://" + listener.Addr().String()}
	l.server = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		l.once.Do(func() {
			if l.reached = true; start != nil {
				_, l.err = start()
			}
		})
		if l.err != nil {
			onFailure()
			<-r.Context().Done() // No load may follow.
		}
	})}
	go func() { _ = l.server.Serve(listener) }()
	return l, nil
}

// close returns what went wrong in the wait. reached may be read after it.
func (l *startLine) close() error {
	_ = l.server.Close()
	l.once.Do(func() {})
	return l.err
}
