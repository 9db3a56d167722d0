// Package sysfstree writes the power sensors of a sysfs tree and advances them at known watts, for node_exporter to read.
package sysfstree

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	tick = 20 * time.Millisecond
	// usualRangeJoules is where most real RAPL counters wrap.
	usualRangeJoules = 262143.32885
)

// Config describes a tree.
type Config struct {
	Sensor Sensor
	// Watts is what a correct reader finds. The tree also holds zones and chips that it must leave out.
	Watts float64
	// RangeJoules is where RAPL's counters wrap. The fastest that counts takes half of Watts,
	// and must not go round in less than three scrapes.
	RangeJoules float64
}

// Tree is a sysfs tree that is being advanced.
type Tree struct {
	root   string
	stop   chan struct{}
	failed chan error

	mutex   sync.Mutex
	config  Config
	joules  float64
	updated time.Time
}

// Start writes a tree under root, which stands for /sys, and advances it until Stop.
func Start(root string, config Config) (*Tree, error) {
	if len(config.Sensor.devices) == 0 || config.Watts <= 0 {
		return nil, errors.New("a sysfs tree needs a sensor, and watts above 0")
	}
	config.RangeJoules = cmp.Or(config.RangeJoules, usualRangeJoules)
	tree := &Tree{root: root, config: config, updated: time.Now(), stop: make(chan struct{}), failed: make(chan error, 1)}
	if err := tree.create(); err != nil {
		return nil, err
	}
	go func() { tree.failed <- tree.run() }()
	return tree, nil
}

// SetWatts changes the power from now on.
func (t *Tree) SetWatts(watts float64) {
	t.mutex.Lock()
	t.accumulate()
	t.config.Watts = watts
	t.mutex.Unlock()
	// A write that fails now will fail at the next tick too, which Stop reports.
	_ = t.advance()
}

// Stop ends the advancing and removes the sensors. It reports any write that failed. Call it once.
func (t *Tree) Stop() error {
	close(t.stop)
	err := <-t.failed
	for _, device := range t.config.Sensor.devices {
		err = errors.Join(err, os.RemoveAll(filepath.Join(t.root, device.folder)))
	}
	return err
}

func (t *Tree) create() error {
	for _, device := range t.config.Sensor.devices {
		if err := os.MkdirAll(filepath.Join(t.root, device.folder), 0o755); err != nil {
			return err
		}
		if device.parent != "" {
			// The link is relative, as the reader may have the tree mounted elsewhere.
			err := errors.Join(os.MkdirAll(filepath.Join(t.root, device.parent), 0o755),
				os.Symlink(filepath.Join("../../..", device.parent), filepath.Join(t.root, device.folder, "device")))
			if err != nil {
				return err
			}
		}
	}
	// A reader finds a zone by its name, so that comes last.
	err := t.advance()
	for _, device := range t.config.Sensor.devices {
		if device.energyShare > 0 {
			err = errors.Join(err, t.write(device, "max_energy_range_uj", micro(t.config.RangeJoules)))
		}
		for i, input := range device.inputs {
			err = errors.Join(err, t.write(device, fmt.Sprintf("power%d_label", i+1), input.label))
		}
		err = errors.Join(err, t.write(device, "name", device.name))
	}
	return err
}

func (t *Tree) run() error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-t.stop:
			return nil
		case <-ticker.C:
			if err := t.advance(); err != nil {
				return err
			}
		}
	}
}

func (t *Tree) accumulate() {
	now := time.Now()
	t.joules += t.config.Watts * now.Sub(t.updated).Seconds()
	t.updated = now
}

func (t *Tree) advance() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var err error
	for _, device := range t.config.Sensor.devices {
		t.accumulate()
		if device.energyShare > 0 {
			err = errors.Join(err, t.write(device, "energy_uj", micro(math.Mod(t.joules*device.energyShare, t.config.RangeJoules))))
		}
		for i, input := range device.inputs {
			err = errors.Join(err, t.write(device, fmt.Sprintf("power%d_input", i+1), micro(t.config.Watts*input.share)))
		}
	}
	return err
}

// write replaces a file at once, as a reader of the real sysfs never sees half a value.
func (t *Tree) write(device device, name, value string) error {
	draft := filepath.Join(t.root, device.folder, ".draft")
	if err := os.WriteFile(draft, []byte(value+"\n"), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(t.root, device.folder, name))
}

func micro(value float64) string { return fmt.Sprintf("%.0f", value*1e6) }
