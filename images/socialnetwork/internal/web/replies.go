package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"

	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/idl"
)

// Refusal is a mistake in a request, found before any service was called.
type Refusal struct {
	Status int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// BadRequest returns a Refusal with the status 400.
func BadRequest(format string, args ...any) error {
	return &Refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// BodyError returns the Refusal for a body that could not be read.
func BodyError(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The body is over %d bytes", tooLarge.Limit)}
	}
	return BadRequest("The body cannot be read: %v", err)
}

// Text answers with one line.
func Text(w http.ResponseWriter, status int, line string) int {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, line+"\n") // Nobody is left to tell if this fails.
	return status
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// JSON answers with a value. Stating the length spares a large body from being sent in chunks.
func JSON(w http.ResponseWriter, value any) (int, error) {
	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return 0, err
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_, _ = w.Write(body.Bytes())
	return http.StatusOK, nil
}

func report(w http.ResponseWriter, failure string, err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return Text(w, refusal.Status, refusal.Reason)
	}
	return Text(w, cmp.Or(statuses[fault.Code(err)], http.StatusInternalServerError), failure+fault.Message(err))
}

var statuses = map[idl.ErrorCode]int{
	fault.Invalid:      http.StatusBadRequest,
	fault.Unauthorised: http.StatusUnauthorized,
	fault.NotFound:     http.StatusNotFound,
	fault.Exists:       http.StatusConflict,
	fault.Overloaded:   http.StatusServiceUnavailable,
	fault.Unreachable:  http.StatusServiceUnavailable,
	fault.Deadline:     http.StatusGatewayTimeout,
}
