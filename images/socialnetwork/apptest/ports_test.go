package apptest

import (
	"net"
	"os/exec"
	"sync"
	"testing"
)

// keepForking starts processes until the test ends, as parallel tests start their stores.
func keepForking(t *testing.T) {
	var forking sync.WaitGroup
	t.Cleanup(forking.Wait)
	for range 2 {
		forking.Go(func() {
			for t.Context().Err() == nil {
				if err := exec.Command("true").Run(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
}

func TestAFreePortCanBeBoundWhileProcessesStart(t *testing.T) {
	keepForking(t)
	for range 2000 {
		listener, err := net.Listen("tcp", "127.0.0.1:"+FreePort(t))
		if err != nil {
			t.Fatal(err)
		}
		_ = listener.Close()
	}
}

func TestAServerGetsItsAddressBackWhileProcessesStart(t *testing.T) {
	keepForking(t)
	address := "127.0.0.1:" + FreePort(t)
	for range 2000 {
		if err := listen(t, address).Close(); err != nil {
			t.Fatal(err)
		}
	}
}
