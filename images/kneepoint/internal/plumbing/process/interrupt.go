package process

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// Signals belong to the whole process, and so does this state.
var (
	mutex   sync.Mutex
	holders int
	pending os.Signal
)

// WatchSignals returns a context that the first signal cancels. That signal also ends the program, once nothing holds it.
// A second signal ends it regardless.
func WatchSignals() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		cancel(fmt.Errorf("%s signal received", first))
		update(func() { pending = first })
		end(<-signals)
	}()
	return ctx
}

// HoldSignals keeps the first signal from ending the program until release is called.
func HoldSignals() (release func()) {
	update(func() { holders++ })
	return sync.OnceFunc(func() { update(func() { holders-- }) })
}

func update(change func()) {
	mutex.Lock()
	defer mutex.Unlock()
	if change(); pending != nil && holders == 0 {
		end(pending)
	}
}

// end dies of the signal, since a shell stops its script only for a program that did.
func end(cause os.Signal) {
	number, _ := cause.(syscall.Signal)
	signal.Reset(cause)
	_ = syscall.Kill(os.Getpid(), number)
	// A background job ignores Ctrl-C's signal once it is reset, and so exits with the status that a shell would give it.
	time.Sleep(100 * time.Millisecond)
	os.Exit(128 + int(number))
}
