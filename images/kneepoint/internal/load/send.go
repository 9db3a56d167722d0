package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec/folder"
	"kneepoint/images/load"
)

// mostReplyBytes bounds what is read of a reply to one of the wrapper's own requests.
const mostReplyBytes = 64 << 20

// client sends as the generators do: with no proxy, following no redirect, and for a user's Service checking no certificate.
func (j job) client() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: j.IsOwn()}, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// cheapRequest changes nothing, and shows how quickly the application answers.
func (j job) cheapRequest() folder.Template {
	path := load.CheapPath(j.Workload)
	if j.own != nil {
		path = "/"
		for i, request := range j.own.list.Requests {
			if request.Method == http.MethodGet && j.Requests[i].Weight > 0 {
				return request
			}
		}
	}
	return folder.Template{Method: http.MethodGet, Path: []folder.Piece{{Text: path}}}
}

// send sends one request from the wrapper itself, with values drawn at random.
func (j job) send(ctx context.Context, client *http.Client, template folder.Template) (status int, body string, err error) {
	draws := slices.Clone(template.Draws)
	for i, size := range draws {
		draws[i] = rand.Int64N(size)
	}
	fill := func(pieces []folder.Piece) string {
		var text strings.Builder
		for _, piece := range pieces {
			switch {
			case piece.Draw == 0:
				text.WriteString(piece.Text)
			case piece.Rows > 0:
				text.WriteString(j.own.list.Rows[piece.Rows-1][draws[piece.Draw-1]])
			default:
				text.WriteString(strconv.FormatInt(piece.From+draws[piece.Draw-1], 10))
			}
		}
		return text.String()
	}
	request, err := http.NewRequestWithContext(ctx, template.Method, j.target()+fill(template.Path), strings.NewReader(fill(template.Body)))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("User-Agent", "kneepoint-settle")
	for name, pieces := range template.Headers {
		request.Header.Set(name, fill(pieces))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	reply, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = reply.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(reply.Body, mostReplyBytes))
	return reply.StatusCode, string(content), err
}
