package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

var errRefused = errors.New("refused")

func TestTheCauseOutlivesTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		tries := 0
		err := Every(ctx, time.Second, func() error {
			if tries++; tries < 3 {
				return errRefused
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, errRefused) || tries != 3 {
			t.Errorf("got %v after %d tries", err, tries)
		}
		if err := Every(ctx, time.Second, ctx.Err); err == nil {
			t.Error("a context that had ended counted as a success")
		}
	})
}

func TestPausesGrowToTheirCapAndGoOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, tries := time.Now(), 0
		pauses := wait.Backoff{Duration: time.Second, Factor: 2, Cap: 4 * time.Second, Steps: 100}
		err := While(t.Context(), pauses, func(error) bool { return tries < 7 }, func() error { tries++; return errRefused })
		if took := time.Since(start); !errors.Is(err, errRefused) || took != (1+2+4+4+4+4)*time.Second {
			t.Errorf("got %v after %d tries in %v", err, tries, took)
		}
	})
}
